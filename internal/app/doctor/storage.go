package doctor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"callvault/internal/app"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/damage"
)

// checkStorage reads the whole database, so it takes as long as that does.
func checkStorage(ctx context.Context, c app.Config, db *database) []Finding {
	programs := found(string(trust.PostgresPrograms), Skipped, "There is no private database running.")
	var storage trust.Storage
	if db.cluster != nil {
		programs = found(programs.Check, OK, "Those that the private database needs are installed.")
		if storage.Programs = db.cluster.CheckPrograms(ctx); storage.Programs != nil {
			programs = found(programs.Check, Failed, sentence(storage.Programs))
		}
	}
	pages := found(string(trust.Damage), Skipped, needsDatabase)
	if db.migrated != nil {
		var err error
		if pages.Text, storage.Damage, err = readForDamage(ctx, cmp.Or(c.DirectURL, db.url)); err != nil {
			pages = found(pages.Check, Failed, sentence(err))
		} else {
			pages.Result = OK
		}
	}
	v := trust.Verdict{Reasons: storage.Reasons(time.Time{})}
	return append(raised(v, trust.PostgresPrograms, programs.Result, programs.Text), raised(v, trust.Damage, pages.Result, pages.Text)...)
}

func readForDamage(ctx context.Context, url string) (whenWell string, state damage.State, err error) {
	session, err := damage.Connect(ctx, url, nil)
	if err != nil {
		return "", state, err
	}
	defer session.Close()
	reading, state, err := session.Check(ctx)
	if session.Conclusive() {
		return fmt.Sprintf("All %d pages of the tables and indexes match their checksums.", reading.Pages), state, err
	}
	return "Every row and index entry can be read. To check every page too needs data checksums, a superuser and pg_prewarm.", state, err
}
