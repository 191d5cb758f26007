package doctor_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"callvault/internal/app"
	"callvault/internal/platform/postgres"
	"callvault/internal/sim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/pgtest"
)

func TestALoopbackAddressFailsOnlyForARealSource(t *testing.T) {
	t.Parallel()
	a, c := running(t)
	wantLine(t, expect(t, c), "ok public_url")

	token := strings.Repeat("0a", 16)
	account := twiliosim.Account{URL: a.AddSource("phones", "twilio", token), Token: token}
	expect(t, c, "public_url: Twilio cannot deliver the webhooks of source phones")

	body := []byte("CallStatus=completed&CallbackSource=call-progress-events&CallSid=CA1")
	must(t, sim.Send(t.Context(), account, sim.Webhook{Body: func() []byte { return body }}))
	a.Settle()
	wantLine(t, expect(t, c), "ok public_url")

	_, err := a.Pool.Exec(t.Context(), "UPDATE events SET head = convert_to(replace(convert_from(head, 'UTF8'), $1, 'https://calls.example.org'), 'UTF8')", a.Public.String())
	must(t, err)
	expect(t, c, "public_url: Set CALLVAULT_PUBLIC_URL")
}

func TestAUserWhoMayNotCreateTablesIsGivenTheGrantThatWorks(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.EmptyURL(t))
	must(t, err)
	owner, user := pgtest.PoolOn(t, address.String()), "u"+strings.ToLower(rand.Text())
	// The REVOKE is what PostgreSQL 15 and later begin with.
	_, err = owner.Exec(t.Context(), fmt.Sprintf(`CREATE ROLE %[1]s LOGIN PASSWORD 'secret'; GRANT ALL ON DATABASE %[2]q TO %[1]s;
		REVOKE CREATE ON SCHEMA public FROM PUBLIC`, user, owner.Config().ConnConfig.Database))
	must(t, err)
	query := address.Query()
	query.Del("user")
	address.User, address.RawQuery = url.UserPassword(user, "secret"), query.Encode()

	cure := "GRANT USAGE, CREATE ON SCHEMA public TO " + user + ";"
	c := app.Defaults()
	c.DataDir, c.PublicURL, c.DatabaseURL = t.TempDir(), hangsUp(t), address.String()
	expect(t, c, "database: "+cure)
	wantLine(t, fmt.Sprint(postgres.Migrate(t.Context(), c.DatabaseURL)), cure)

	_, err = owner.Exec(t.Context(), cure)
	must(t, err)
	must(t, postgres.Migrate(t.Context(), c.DatabaseURL))
}
