#!/bin/sh
# Writes the files in this folder with the first release, which is commit 36e3ba6:
#
#   make.sh PATH-TO-ITS-CALLVAULT URL-OF-AN-EMPTY-DATABASE
#
# It needs pg_dump, psql, curl and openssl, and port 18099.
set -eu
callvault=$1
export DATABASE_URL="$2" CALLVAULT_LISTEN=127.0.0.1:18099 CALLVAULT_DATA="$(mktemp -d)"
cd "$(dirname "$0")"
rm -rf backup.zip database.sql.gz data

serve() {
	"$callvault" serve >/dev/null 2>&1 &
	server=$!
	until curl -fs "http://$CALLVAULT_LISTEN/healthz" >/dev/null; do sleep 0.2; done
}
stop() { kill "$server" && wait "$server"; }
settle() { until [ "$(psql -Atc 'SELECT count(*) FROM pending' "$DATABASE_URL")" = 0 ]; do sleep 0.2; done; }

# missed SOURCE N sends the webhook of a call from +1312555014N that found the line busy.
missed() {
	url=http://$CALLVAULT_LISTEN/hooks/twilio/$1
	set -- CallSid="CA$2" CallStatus=busy CallbackSource=call-progress-events Direction=inbound From="+1312555014$2" To=+12025550100
	signature=$(printf %s "$url$(printf %s "$@" | tr -d =)" | openssl dgst -sha1 -hmac token -binary | base64)
	for field; do set -- "$@" --data-urlencode "$field" && shift; done
	curl -fsS -H "X-Twilio-Signature: $signature" "$@" "$url" >/dev/null
}

"$callvault" site add north --name Northside --hours always --number +12025550100
"$callvault" source add main --provider twilio --secret token
"$callvault" user add admin@example.org --role admin --password 'a password for tests'
"$callvault" token add reader --role manager >token
serve
missed main 1
missed main 2
settle
"$callvault" erase +13125550142
"$callvault" backup backup.zip

"$callvault" source add later --provider twilio --secret token
sleep 3
missed later 3
settle
stop
pg_dump --inserts --no-owner --no-privileges "$DATABASE_URL" | grep -v '^\\' | gzip -9n >database.sql.gz

DATABASE_URL=postgres://127.0.0.1:1/away
serve
missed main 4
missed later 5
stop
mkdir data
cp -R "$CALLVAULT_DATA/key" "$CALLVAULT_DATA/sources.json" "$CALLVAULT_DATA/spool" data
rm -r "$CALLVAULT_DATA"
