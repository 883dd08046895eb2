/** A limit on tokens or money. Work reserves its estimate first, so that concurrent work cannot overspend. */
export class Budget {
  readonly name: string;
  readonly limit: number;
  private settled: number;
  private readonly open = new Set<Reservation>();

  constructor(name: string, limit: number, spent = 0) {
    if (!(limit >= 0)) throw new RangeError(`Expected a limit of 0 or more, got ${limit}.`);
    assertAmount(spent);
    this.name = name;
    this.limit = limit;
    this.settled = spent;
  }

  get spent(): number {
    return this.settled;
  }

  /** Summed anew each time, so that fractions of money leave no residue. */
  get reserved(): number {
    return [...this.open].reduce((sum, { amount }) => sum + amount, 0);
  }

  get available(): number {
    return Math.max(0, this.limit - this.settled - this.reserved);
  }

  /** `undefined` when there is no room. Hold the answer with `using`, and it is released on every path. */
  reserve(amount: number): Reservation | undefined {
    assertAmount(amount);
    if (this.settled + this.reserved + amount > this.limit) return undefined;
    const reservation = new Reservation(this.name, amount, (spent) => {
      this.open.delete(reservation);
      this.settled += spent;
    });
    this.open.add(reservation);
    return reservation;
  }
}

export class Reservation implements Disposable {
  readonly budget: string;
  readonly amount: number;
  state: 'open' | 'settled' | 'released' = 'open';
  spent = 0;
  readonly #close: (spent: number) => void;

  constructor(budget: string, amount: number, close: (spent: number) => void) {
    this.budget = budget;
    this.amount = amount;
    this.#close = close;
  }

  /** Charges what was really used, once. That may be more than was reserved, or come after a release. */
  settle(spent = this.amount): void {
    assertAmount(spent);
    if (this.state === 'settled') return;
    this.state = 'settled';
    this.spent = spent;
    this.#close(spent);
  }

  [Symbol.dispose](): void {
    if (this.state !== 'open') return;
    this.state = 'released';
    this.#close(0);
  }
}

export type Reserve = (budget: Budget, amount: number) => Reservation | undefined;

/** What became of one request for room. A `refused` one found none. */
export interface ReservationRecord {
  budget: string;
  amount: number;
  state: Reservation['state'] | 'refused';
  spent: number;
}

/** The reservations of one piece of work. Once that has ended, code that is still running gets no more. */
export class Reservations implements Disposable {
  readonly made: Reservation[] = [];
  private readonly asked: ReservationRecord[] = [];
  private ended = false;

  readonly reserve: Reserve = (budget, amount) => {
    const reservation = this.ended ? undefined : budget.reserve(amount);
    if (reservation) this.made.push(reservation);
    this.asked.push(reservation ?? { budget: budget.name, amount, state: 'refused', spent: 0 });
    return reservation;
  };

  get records(): ReservationRecord[] {
    return this.asked.map(({ budget, amount, state, spent }) => ({ budget, amount, state, spent }));
  }

  [Symbol.dispose](): void {
    this.ended = true;
    for (const reservation of this.made) reservation[Symbol.dispose]();
  }
}

function assertAmount(amount: number): void {
  if (!(Number.isFinite(amount) && amount >= 0))
    throw new RangeError(`Expected an amount of 0 or more, got ${amount}.`);
}
