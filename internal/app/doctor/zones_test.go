package doctor_test

import "testing"

func TestAStoredZoneWithoutSummerTimeFailsWithTheOneThatWasMeant(t *testing.T) {
	t.Parallel()
	a, c := running(t)
	wantLine(t, expect(t, c), "ok time_zones")
	for zone, words := range map[string]string{"EST": "choose America/New_York", "GMT": "choose Europe/London", "Mars/Olympus": "does not know"} {
		_, err := a.Pool.Exec(t.Context(), "UPDATE sites SET zone = $1 WHERE slug = 'north'", zone)
		must(t, err)
		wantLine(t, expect(t, c, "time_zones: "+words), "callvault site change north --tz")
	}
}
