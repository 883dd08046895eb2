// How Claude Code marks the text that it adds to a conversation by itself.

const REMINDER = /<system-reminder>\n([\s\S]*?)\n?<\/system-reminder>/g;

/** Rows on the user's side that nobody typed. */
const UNTYPED =
  /^\s*(?:<(?:system-reminder|local-command-\w+|bash-std\w+|task-notification|teammate-message)\b|\[Request interrupted|This session is being continued|Tool loaded\.\s*$)/;

const QUEUED_PROMPT = /^<system-reminder>\n[^\n]{1,80} sent a (?:new )?message while you were working/;

const KEPT_SKILL = 'This skill was loaded earlier in the conversation:';
const SKILL_REMINDER = new RegExp(`^<system-reminder>\\n(?:${KEPT_SKILL}|The following skills were invoked)`);

/** What the host tells the model of its surroundings. After a fold it does so again only one request later. */
const LISTINGS = [
  '# Environment\n',
  'You are powered by the model',
  'The following deferred tools are now available',
  'Available agent types',
  'The following skills are available',
  '# MCP Server Instructions',
];

export function isReminder(text: string): boolean {
  return text.trimStart().startsWith('<system-reminder>');
}

export function isUntyped(text: string): boolean {
  return UNTYPED.test(text);
}

/** Splits the reminders that the host has joined to a result. */
export function remindersIn(text: string): string[] {
  const reminders = text.match(REMINDER) ?? [];
  const rest = text.replace(REMINDER, '').trim();
  return rest ? [...reminders, asReminder(rest)] : reminders;
}

/** Whether this reminder holds what the user, or a subagent's coordinator, said while the agent was working. */
export function isQueuedPrompt(text: string): boolean {
  return QUEUED_PROMPT.test(text);
}

export function isSkillReminder(text: string): boolean {
  return SKILL_REMINDER.test(text);
}

export function startsSkill(text: string): boolean {
  return /^<command-(?:message|name)>/.test(text);
}

/** Which listing this reminder is, if it is one. */
export function listingIn(text: string): string | undefined {
  return LISTINGS.find((start) => text.startsWith(`<system-reminder>\n${start}`));
}

/** A built row looks typed. This keeps the host's text from passing for the user's, now and at the next fold. */
export function asReminder(text: string, isSkill = false): string {
  if (isUntyped(text)) return text;
  return `<system-reminder>\n${isSkill ? `${KEPT_SKILL}\n\n` : ''}${text}\n</system-reminder>`;
}
