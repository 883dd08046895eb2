import { Args } from '@oclif/core';
import { COMPLETION_SCRIPTS } from '../views/completion-scripts.ts';
import { ToolkitCommand } from './base.ts';

export class CompletionCommand extends ToolkitCommand {
  static override summary = 'Print the script that completes commands and flags in your shell';
  static override description = `We edit no shell profile. Add the line for your shell to yours:

bash: eval "$(toolkit completion bash)"
zsh: eval "$(toolkit completion zsh)"
fish: toolkit completion fish | source
PowerShell: toolkit completion powershell | Out-String | Invoke-Expression`;
  static override examples = ['<%= config.bin %> completion bash'];
  static override readsState = false;
  static override args = {
    shell: Args.string({
      required: true,
      description: 'The shell',
      options: Object.keys(COMPLETION_SCRIPTS),
      ignoreStdin: true,
    }),
  };
  static override enableJsonFlag = false;

  async run(): Promise<void> {
    const { args } = await this.parse(CompletionCommand);
    this.log(COMPLETION_SCRIPTS[args.shell]);
  }
}
