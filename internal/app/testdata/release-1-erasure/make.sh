#!/bin/sh
# Writes the files in this folder with the first release, which is commit 36e3ba6:
#
#   make.sh PATH-TO-ITS-CALLVAULT
#
# It needs curl and openssl, and port 18098. The backup has what that release left of an erased caller.
set -eu
callvault=$1
unset DATABASE_URL
export CALLVAULT_LISTEN=127.0.0.1:18098 CALLVAULT_DATA="$(mktemp -d)/data"
cd "$(dirname "$0")"
rm -f backup.zip key

# post sends a webhook with these fields, which are in the order of their names.
post() {
	url=http://$CALLVAULT_LISTEN/hooks/twilio/main
	signature=$(printf %s "$url$(printf %s "$@" | tr -d =)" | openssl dgst -sha1 -hmac token -binary | base64)
	for field; do set -- "$@" --data-urlencode "$field" && shift; done
	curl -fsS -H "X-Twilio-Signature: $signature" "$@" "$url" >/dev/null
}

"$callvault" site add north --name Northside --hours always --number +12025550100
"$callvault" source add main --provider twilio --secret token
"$callvault" serve >/dev/null 2>&1 &
server=$!
until curl -fs "http://$CALLVAULT_LISTEN/healthz" >/dev/null; do sleep 0.2; done
post CallSid=CA1 CallStatus=ringing Direction=inbound From=+12025550143 To=+12025550100
post CallSid=CA1 CallStatus=busy CallbackSource=call-progress-events Direction=inbound From=+12025550143 To=+12025550100
post CallSid=CA1 TranscriptionSid=TR1 TranscriptionText=PRIVATE
printf 'started_at,from,to,outcome\n2026-02-16T09:00:00Z,+12025550143,+12025550100,answered\n' >"$CALLVAULT_DATA/log.csv"
"$callvault" import "$CALLVAULT_DATA/log.csv"
sleep 2
"$callvault" erase +12025550143
"$callvault" backup backup.zip
kill "$server" && wait "$server"
cp "$CALLVAULT_DATA/key" .
rm -r "$(dirname "$CALLVAULT_DATA")"
