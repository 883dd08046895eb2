/** English words that carry a question and say nothing of its subject. They are indexed, and searched only when alone. */
export const STOP_WORDS = `a about above across after again all also am an and any anything are aren as at be because been
before being between both but by can could d describe did didn do does doesn doing don during each either else
especially even ever explain few for from further get gets got had has have having he her here him his how i if in
into is isn it its just kind know let like ll m many may me might more most much must my need no nor not of on once
only or other our ours over own please re really regarding remember s same shall she should show so some something such
t tell than that the their them then there these they thing things this those though through to too under until up upon
us use used uses using ve versus very via vs want was wasn way ways we were what when where whether which while who whom
whose why will with within without won would you your yours`;

/**
 * Words of software work that stand for one another, a group to a line. A question rarely uses the note's own word,
 * so each word also finds its group, at a lower weight.
 */
export const RELATED_WORDS = `
db, database, datastore, sql, postgres, postgresql, mysql, sqlite, mongodb
k8s, kubernetes, cluster, pod, helm, orchestration
docker, container, dockerfile, image
js, javascript, ecmascript, node, nodejs
ts, typescript, tsconfig, tsc
py, python, pip
go, golang
ci, continuous integration, pipeline, jenkins, github actions, runner
cd, continuous delivery, continuous deployment
deploy, deployment, release, rollout, ship, publish
rollback, revert, undo
repo, repository, git, version control, vcs
pr, pull request, merge request, review
config, configuration, setting, option, preference
env, environment
prod, production, live
dev, development, local, locally
auth, authentication, login, signin, sso, oauth, identity
authorization, permission, access, role, rbac, privilege
secret, credential, password, token, key, vault
tls, ssl, https, certificate, cert
encrypt, encryption, cipher, crypto
secure, security, vulnerability, attack, exploit
dependency, dep, package, library, lib, module
doc, docs, documentation, readme, docstring, comment
app, application
infra, infrastructure, terraform, iac, provision
cloud, aws, gcp, azure
dir, directory, folder
fn, func, function, method
arg, argument, param, parameter
var, variable
msg, message
err, error, exception, failure, fault
fail, failure, break, broken, crash
bug, defect, issue, problem
fix, resolve, solve, repair, workaround, solution
debug, troubleshoot, diagnose, investigate
slow, sluggish, latency, lag, delay, timeout, hang
fast, faster, quick, speed, performance, perf, optimize
memory, ram, heap, oom
disk, storage, space, volume
cpu, processor
flaky, intermittent, unreliable, unstable, random, sporadic
concurrent, concurrency, parallel, simultaneous, race, thread
lock, mutex, deadlock, contention
async, asynchronous, await, promise, background
job, task, worker
queue, broker, kafka, rabbitmq, sqs, pubsub
cron, schedule, periodic, nightly, daily
retry, backoff, attempt
duplicate, twice, repeat, idempotent, dedupe
cache, redis, memoize, memcached, cdn
stale, outdated, expired, obsolete
api, endpoint, route
url, uri, address, link, host, domain
network, connection, connectivity, socket
rate limit, throttle, quota
load balancer, proxy, gateway, ingress
monitor, observability, metric, telemetry, dashboard, tracing
alert, alarm, notification, notify, pager
log, logger, audit
outage, downtime, incident, interruption
uptime, availability, sla, slo
backup, snapshot, restore, recovery, failover
replica, replication, standby
shard, partition
scale, scalability, autoscaling, capacity
migrate, migration, upgrade, switch, move
build, compile, compilation, bundle, transpile
lint, linter, eslint, formatter, prettier
test, spec, suite
mock, stub, fake, fixture
e2e, end to end, integration test
delete, remove, erase, purge, drop, cleanup, prune
create, add, generate, make
change, modify, modification, update, edit, mutate
fetch, download, retrieve, load, pull
store, save, persist, keep
find, search, lookup, query
check, validate, verify, validation
start, startup, boot, launch, initialize, init
stop, shutdown, terminate, kill, exit
choose, chose, chosen, select, pick, adopt, decide, decision
prefer, favor, favour, recommend
avoid, prevent, protect, guard
reduce, decrease, lower, cut, shrink, minimize
increase, grow, raise
large, big, huge, excessive
limit, maximum, max, cap, threshold
convention, standard, style, guideline, rule, pattern
structure, layout, organize, format, shape
refactor, restructure, split, extract, decompose
ui, frontend, interface, browser
backend, server, service, microservice
css, stylesheet, styling
customer, client, user, tenant
payment, billing, invoice, checkout, financial
cost, price, spend, expense, budget
email, mail, smtp
time zone, timezone, utc
i18n, internationalization, localization, locale, translation
a11y, accessibility
regex, regexp, regular expression
cli, command line, terminal, shell
flag, toggle
compliance, regulation, gdpr, privacy, pii
`;
