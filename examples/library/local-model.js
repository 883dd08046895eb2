// For a small local model: choose its context within a budget, read the calls in its text, and stop it when it loops.
import { callFingerprint, Dispatcher, planPack, Registry, textMarkers } from 'toolkit';
import { loadTokenCounter } from 'toolkit/tokens';

const count = await loadTokenCounter();
const notes = [
  { id: 'units', priority: 9, text: 'Give temperatures in Celsius.' },
  { id: 'history', priority: 5, text: 'The station opened in 1961, and has moved twice. '.repeat(20) },
  { id: 'tone', priority: 1, text: 'Be brief.' },
].map((note) => ({ ...note, source: 'notes', cost: count(note.text) }));
const { selected, omitted } = planPack(notes, { budget: 50 });
console.log(`System prompt: ${selected.map(({ text }) => text).join(' ')}`);
for (const { item, reason } of omitted) console.log(`Left out: ${item.id} (${reason})`);

const registry = new Registry().add({
  name: 'weather',
  description: 'The weather in a city',
  inputSchema: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
  run: ({ city }) => ({ city, celsius: 14 }),
});

const seen = new Set();
/** @type {import('toolkit').Hook} */
const noLoops = {
  name: 'no-loops',
  before(call) {
    if (seen.has(callFingerprint(call))) return { action: 'terminate', text: 'You have made this call already.' };
    seen.add(callFingerprint(call));
  },
};
const dispatcher = new Dispatcher(registry, { hooks: [noLoops] });

// What the model writes, turn by turn: a bad call, a good one, and the good one again in the other syntax.
const answers = [
  '<|tool_call_start|>[weather(town="Paris")]<|tool_call_end|>',
  '<|tool_call_start|>[weather(city="Paris")]<|tool_call_end|>',
  '<tool_call>{"name": "weather", "arguments": {"city": "Paris"}}</tool_call>',
];
for (const answer of answers) {
  const envelopes = await dispatcher.callAll(textMarkers.calls(answer));
  for (const { content } of textMarkers.results(envelopes)) console.log(`Tool: ${content}`);
  if (envelopes.some(({ terminate }) => terminate)) break;
}
