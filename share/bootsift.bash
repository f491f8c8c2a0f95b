# shellcheck shell=bash
# Completes from what bootsift itself prints, so that the two cannot drift apart.

_bootsift() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} at=1 choices=''
  local program=("${COMP_WORDS[0]}")
  if [[ ${COMP_WORDS[1]} == --root ]]; then
    program+=(--root "${COMP_WORDS[2]-}")
    at=3
  fi
  local command=${COMP_WORDS[at]-}

  if ((COMP_CWORD == at)); then
    choices=$("${program[0]}" --help | awk '/^  [a-z-]/ { print $1 }')
  elif ((COMP_CWORD < at)); then
    choices=''
  elif [[ $before == --format ]]; then
    choices='text json html md csv pts'
  elif [[ $before == --fail-on ]]; then
    choices=worse
  elif [[ $word == -* ]]; then
    choices=$("${program[0]}" "$command" --help 2>/dev/null | grep -o -- '--[a-z-]*')
  elif [[ $before == mark ]]; then
    choices='good bad skip undo'
  elif [[ $command == benchmarks ]]; then
    choices=$("${program[@]}" benchmarks 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
  elif [[ $before =~ ^--(run|bisect)$ || ($before != --* && $command =~ ^(report|continue|abort)$) ]]; then
    choices=$("${program[@]}" runs 2>/dev/null | awk '/^[0-9]/ { print $1 }')
  fi

  # Not compgen -W, which would expand what a name holds. With no match, bash offers files.
  mapfile -t COMPREPLY < <(tr ' ' '\n' <<<"$choices" | awk -v start="$word" 'NF && (start == "" || index($0, start) == 1)')
}

complete -o default -F _bootsift bootsift
