/** The repository of the sample tasks. It needs only sh and awk, and its tests are as noisy as real ones. */
export const SHOP: Readonly<Record<string, string>> = {
  'README.md': `# Shop

Shell functions for a small shop. \`sh test/run.sh [NAME]\` runs the tests.

- \`with_tax CENTS PERCENT\`: the price with tax, to the nearest cent. Half a cent goes up.
- \`fmt CENTS\`: an amount as text, such as 12.05.
- \`days_in_month YEAR MONTH\`: by the Gregorian calendar.
- \`slug TEXT\`: lower case, with one hyphen for each run of characters other than a-z and 0-9, and none at the ends.
- \`csv_field LINE N\`: field N of a line. A field in double quotes may hold commas, and "" in it stands for one quote.
- \`receipt NAME CENTS...\`: a line for each item, and the total.
`,
  'lib/money.sh': String.raw`with_tax() {
  echo $(($1 * (100 + $2) / 100))
}

fmt() {
  printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100))
}
`,
  'lib/calendar.sh': `is_leap_year() {
  [ $(($1 % 4)) -eq 0 ]
}

days_in_month() {
  case $2 in
    4 | 6 | 9 | 11) echo 30 ;;
    2) if is_leap_year "$1"; then echo 29; else echo 28; fi ;;
    *) echo 31 ;;
  esac
}
`,
  'lib/text.sh': String.raw`csv_field() {
  printf '%s\n' "$1" | cut -d, -f"$2"
}
`,
  'lib/receipt.sh': `receipt() {
  total=0
  while [ $# -gt 1 ]; do
    echo "$1 $(fmt "$2")"
    total=$((total + $2))
    shift 2
  done
  echo "total $(fmt $total)"
}
`,
  'bin/nightly.sh': String.raw`awk 'BEGIN {
  for (n = 1; n <= 240; n++) {
    order = 4000 + n * 9
    printf "INFO  worker-%d order %d validated\n", n % 4, order
    if (n % 17 == 0) printf "WARN  worker-%d order %d card declined, trying again\n", n % 4, order
    printf "INFO  worker-%d order %d charged\n", n % 4, order
    if (n == 160) printf "INFO  worker-%d order %d charged\n", n % 4, order - 63
  }
}'
`,
  'test/run.sh': `for file in lib/*.sh; do . "./$file"; done
passed=0 failed=0

# expect WANTED COMMAND...
expect() {
  wanted=$1
  shift
  got=$("$@" 2>&1)
  if [ "$got" = "$wanted" ]; then
    passed=$((passed + 1))
    echo "ok $((passed + failed)) - $*"
  else
    failed=$((failed + 1))
    echo "not ok $((passed + failed)) - $*: expected '$wanted', got '$got'"
  fi
}

[ $# -gt 0 ] || set -- tax calendar slug csv receipt
for name; do . "./test/$name.sh"; done
echo "$passed passed, $failed failed"
[ $failed -eq 0 ]
`,
  'test/tax.sh': `n=1
while [ $n -le 150 ]; do
  expect $((n * 120)) with_tax $((n * 100)) 20
  n=$((n + 1))
done
expect 239 with_tax 199 20
expect 11 with_tax 10 5
expect 121 with_tax 101 20
`,
  'test/calendar.sh': `for year in 2019 2020 2021 2022 2023 2024 2025 2026 2027 2028; do
  for month in 1 3 5 7 8 10 12; do expect 31 days_in_month $year $month; done
  for month in 4 6 9 11; do expect 30 days_in_month $year $month; done
done
for year in 2000 2024 2400; do expect 29 days_in_month $year 2; done
for year in 1900 2023 2100; do expect 28 days_in_month $year 2; done
`,
  'test/slug.sh': `expect tea slug Tea
expect green-tea slug 'Green Tea'
expect tea-cake-2-for-1 slug 'Tea & cake: 2 for 1!'
expect mugs slug '  --Mugs-- '
expect '' slug '?!'
`,
  'test/csv.sh': `for n in 1 2 3 4 5 6 7 8 9; do
  for field in 1 2 3 4 5 6 7 8 9; do expect "$n$field" csv_field "$n"1,"$n"2,"$n"3,"$n"4,"$n"5,"$n"6,"$n"7,"$n"8,"$n"9 $field; done
done
expect '' csv_field 'tea,,4' 2
expect 'tea, green' csv_field '7,"tea, green",450' 2
expect 450 csv_field '7,"tea, green",450' 3
expect '12" plate' csv_field '"12"" plate",900' 1
`,
  'test/receipt.sh': `expect 12.05 format_cents 1205
expect 0.07 format_cents 7
expect 'tea 4.50
mug 12.00
total 16.50' receipt tea 450 mug 1200
`,
};
