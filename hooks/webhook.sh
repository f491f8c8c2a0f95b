#!/bin/sh
# Posts {"text": ...} with the host, the report's answer and any failure. Needs curl and jq. In a plan:
#   [hooks]
#   on_finish = "./webhook.sh https://chat.example.org/hook"
set -eu
url=${1:?usage: webhook.sh URL}

news=$BOOTSIFT_FAILURE
if [ "$BOOTSIFT_HOOK" = on_finish ]; then
  # The report's first paragraph has the sizes of the changes.
  news=$(sed '/^$/,$d' "$BOOTSIFT_REPORT" && printf '%s' "$BOOTSIFT_FAILURE")
fi
jq -n --arg text "bootsift $BOOTSIFT_NAME on $(uname -n) ($BOOTSIFT_STATE): $news" '{text: $text}' |
  curl --silent --show-error --fail --json @- --url "$url"
