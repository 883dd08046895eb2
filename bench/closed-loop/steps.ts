import { stringsOf } from '../quotes.ts';

/**
 * One step for each recorded request: what the user or the host had `said` since the one before, and the model's
 * answer, which is its `text` and its `calls` with their results.
 */
export function stepsOf(events) {
  const steps = new Map();
  const calls = new Map();
  let [step, said, latest] = [undefined, [], 0];
  for (const event of events) {
    if (event.type === 'request' && !event.aside) {
      // Timestamps can run backwards.
      latest = Math.max(latest, event.at);
      if (!steps.has(event.id)) {
        steps.set(event.id, { at: latest, model: event.model, said: said.join('\n'), text: '', calls: [], output: 0 });
        said = [];
      }
      step = steps.get(event.id);
      step.output = Math.max(step.output, event.usage.output);
    } else if (event.type === 'text' && event.role !== 'assistant') said.push(event.text);
    else if (event.type === 'text' && step) step.text += event.text;
    else if (event.type === 'call' && step) calls.set(event.call.id, { step, input: stringsOf(event.call.input) });
    else if (event.type === 'result' && calls.has(event.call.id)) {
      const { step: asked, input } = calls.get(event.call.id);
      const { name, kind, subject } = event.call;
      asked.calls.push({ name, kind, subject, input, result: event.delivered, failed: event.result.failed });
    }
  }
  // No request was recorded that carries the last step's results.
  if (step) [...steps.values()].at(-1).calls = [];
  return [...steps.values()];
}
