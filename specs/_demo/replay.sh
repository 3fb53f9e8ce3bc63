#!/bin/sh
# A `command` agent with no model: it ignores its prompt, and copies in the edits recorded for this turn.
set -e
cp -R "$(dirname "$0")/recorded/$ROUNDFIX_WORK_ITEM-$ROUNDFIX_ATTEMPT/." .
echo "Replayed the edits recorded for $ROUNDFIX_WORK_ITEM, attempt $ROUNDFIX_ATTEMPT."
