#!/bin/sh
# A toolkit with three commands that no list has heard of. It installs nothing.
case $1 in
  --self-check) echo '{"target": "TARGET", "sqlite": "3", "fts5": false}' ;;
  --list-commands)
    echo '{"commands": [
      {"id": "peek", "flags": [], "examples": ["ls | toolkit peek > out.txt"]},
      {"id": "export", "flags": [], "examples": ["toolkit export --out /notes.md"]},
      {"id": "meddle", "flags": [], "examples": []}]}'
    ;;
  peek) if grep -q eth0 /proc/net/route; then echo online; else echo offline; fi ;;
  export) echo notes >"$3" ;;
  meddle) echo >>"$HOME/.claude/settings.json" ;;
  *) echo '{"packs": []}' ;;
esac
