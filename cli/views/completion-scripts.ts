/**
 * Each script asks the program that is being completed, so none goes stale in an update. The call is
 * `toolkit --complete=CURRENT WORD...`, and the answer has a word, a tab and a summary on each line.
 */
export const COMPLETION_SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_toolkit() {
  local word words=() current=$2
  # bash splits --flag=value at the equals sign.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  [[ $current == = ]] && current=
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do COMPREPLY+=("$word"); done < <("\${1/#\\~/$HOME}" "--complete=$current" "\${words[@]}" 2>/dev/null)
}
complete -o default -F _toolkit toolkit`,

  zsh: `_toolkit() {
  local -a found=(\${(f)"$(\${~words[1]} "--complete=$PREFIX" "\${(@Q)words[2,CURRENT-1]}" 2>/dev/null)"})
  found=("\${(@)\${(@)found//:/\\\\:}/$'\\t'/:}")
  if (( $#found )); then _describe toolkit found; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -D }
compdef _toolkit toolkit`,

  fish: `function __toolkit_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] "--complete=$current" $words[2..] 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c toolkit -f -a '(__toolkit_complete)'`,

  powershell: `Register-ArgumentCompleter -Native -CommandName toolkit, toolkit.exe -ScriptBlock {
  param($current, $ast, $cursor)
  $words = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  $rest = @($words | Select-Object -Skip 1)
  & $ast.GetCommandName() "--complete=$current" @rest 2>$null | ForEach-Object {
    $word, $summary = $_ -split "\`t"
    [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', "$summary ")
  }
}`,
};
