#!/bin/sh
# A `command` agent with no model: it copies in the edits recorded for this turn. For the `do` job it asks first.
set -e
recorded="$(dirname "$0")/recorded"
if [ "$ROUNDFIX_WORK_ITEM" != round-0 ]; then
  cp -R "$recorded/$ROUNDFIX_WORK_ITEM-$ROUNDFIX_ATTEMPT/." .
  echo "Replayed the edits recorded for $ROUNDFIX_WORK_ITEM, attempt $ROUNDFIX_ATTEMPT."
elif grep 'Leave numbers out' > /dev/null; then
  cp -R "$recorded/word-count/." .
  echo 'Added wordCount, with a test. One caveat: "well-known" counts as two words.'
else
  echo 'words() also returns numbers, so "Top 10" would have two words.'
  echo 'BLOCKED: should numbers count as words?'
fi
