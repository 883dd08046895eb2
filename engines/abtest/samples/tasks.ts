export const SAMPLE_TASKS = `# Tasks for "toolkit bench". The samples are small: they show that the bench works.
# For a verdict on your own work, put tasks from your own repositories in their place.

host = "claude"              # or codex, opencode, gemini
model = "claude-sonnet-4-5"  # its full name, so that it has a price
repeats = 3                  # runs of each task in each arm
seed = 1                     # decides their order
max_usd = 25                 # the cap on all runs together
max_run_usd = 1              # a run is stopped at this cost
timeout_minutes = 10         # and after this time, as is a setup or a check
pass_env = []                # variables of yours that the tasks need, by name

# The first arm is the baseline.
[[arms]]
name = "plain"
packs = []

[[arms]]
name = "hooks"
packs = ["hooks"]

# [[arms]]
# name = "proxy"
# packs = ["hooks", "proxy"]
# settings.proxy.archive.age = 3

[[tasks]]
name = "rounding"
repo = "shop"                # a git repository or a plain folder, from this file
# ref = "v1.2.0"             # in a git repository, the commit to start from
# setup = "npm ci"           # runs in each copy before the agent does
prompt = "Some prices with tax are a cent too low. Fix that, so that 'sh test/run.sh tax' passes."
check = "sh test/run.sh tax" # fails before the work, and exits with 0 after it
protect = ["test"]           # put back before the check, whatever the agent did

[[tasks]]
name = "leap-years"
repo = "shop"
prompt = "Delivery dates are wrong in some years. Find out why with 'sh test/run.sh calendar', and fix it."
check = "sh test/run.sh calendar"
protect = ["test"]

[[tasks]]
name = "slugs"
repo = "shop"
prompt = "Write the function slug in lib/text.sh, as the README describes it. 'sh test/run.sh slug' tests it."
check = "sh test/run.sh slug"
protect = ["test"]

[[tasks]]
name = "quoted-fields"
repo = "shop"
prompt = "csv_field breaks on quoted fields. Make it follow the README. 'sh test/run.sh csv' tests it."
check = "sh test/run.sh csv"
protect = ["test"]

[[tasks]]
name = "rename"
repo = "shop"
prompt = "Rename the function fmt to format_cents everywhere, and keep no alias. 'sh test/run.sh receipt' has to pass."
check = "sh test/run.sh receipt && ! grep -rw fmt lib README.md"
protect = ["test"]

[[tasks]]
name = "read-the-log"
repo = "shop"
prompt = """
'sh bin/nightly.sh' prints the log of last night's job. One order was charged twice.
Write its number, and nothing else, to answer.txt."""
check = 'test "$(tr -cd 0-9 < answer.txt)" = 5377'
`;
