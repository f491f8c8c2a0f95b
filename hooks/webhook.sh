#!/bin/sh
# Posts {"text": ...} with the report's answer, or the news of a failure. Needs curl and jq. In a plan:
#   [hooks]
#   on_finish = "./webhook.sh https://chat.example.org/hook"
set -eu
url=${1:?usage: webhook.sh URL}

if [ "$BOOTSIFT_HOOK" = on_finish ]; then
  news=$(sed '/^$/q' "$BOOTSIFT_REPORT")
else
  news=$BOOTSIFT_FAILURE
fi
jq -n --arg text "bootsift $BOOTSIFT_NAME ($BOOTSIFT_STATE): $news" '{text: $text}' |
  curl --silent --show-error --fail --json @- --url "$url"
