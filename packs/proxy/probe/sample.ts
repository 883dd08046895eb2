/** A conversation with an old result and no cache, which the money rule has no reason to leave whole. */
export function sampleRequest(): { path: string; body: string } {
  const turn = (id: string, content: string): object[] => [
    { role: 'assistant', content: [{ type: 'tool_use', id, name: 'Read', input: { file_path: `${id}.txt` } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
  ];
  const request = {
    model: 'claude-sonnet-4-5',
    max_tokens: 1,
    tools: [{ name: 'mcp__toolkit__expand' }],
    messages: [
      { role: 'user', content: 'Probe.' },
      ...turn('old', 'An old line.\n'.repeat(400)),
      ...turn('new', 'New.'),
    ],
  };
  return { path: '/v1/messages', body: JSON.stringify(request) };
}
