#!/bin/sh
# Mails the report, or the news of a failure. In a plan:
#   [hooks]
#   on_finish = "./mail.sh root"
#   on_failure = "./mail.sh root"
set -eu
recipient=${1:?usage: mail.sh ADDRESS}
subject="bootsift $BOOTSIFT_NAME on $(uname -n)"

if [ "$BOOTSIFT_HOOK" = on_finish ]; then
  # The report opens with the sizes of the changes, and with what failed.
  mail -s "$subject: $BOOTSIFT_STATE${BOOTSIFT_FAILURE:+, with failures}" -- "$recipient" <"$BOOTSIFT_REPORT"
else
  printf 'Run %s: %s\n' "$BOOTSIFT_RUN" "$BOOTSIFT_FAILURE" | mail -s "$subject: a failure" -- "$recipient"
fi
