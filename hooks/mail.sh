#!/bin/sh
# Mails the report, or the news of a failure. In a plan:
#   [hooks]
#   on_finish = "./mail.sh root"
#   on_failure = "./mail.sh root"
set -eu
recipient=${1:?usage: mail.sh ADDRESS}

if [ "$BOOTSIFT_HOOK" = on_finish ]; then
  mail -s "bootsift $BOOTSIFT_NAME: $BOOTSIFT_STATE" -- "$recipient" <"$BOOTSIFT_REPORT"
else
  printf 'Run %s: %s\n' "$BOOTSIFT_RUN" "$BOOTSIFT_FAILURE" |
    mail -s "bootsift $BOOTSIFT_NAME: a failure" -- "$recipient"
fi
