package removal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/accessdb"
	"callvault/internal/access/auth"
	"callvault/internal/platform/postgres"
)

// applyAddresses gives people their newer addresses. All of them first leave their old ones, since one may take over another's.
func applyAddresses(ctx context.Context, q postgres.Querier, lacking record, done *Summary) error {
	accounts, err := accessdb.New(q).AccountList(ctx)
	if err != nil {
		return err
	}
	type move struct{ from, via, to string }
	var moves []move
	for _, account := range accounts {
		var left struct{ Email string }
		if json.Unmarshal(lacking.Access[account.Account].Left, &left) != nil || left.Email == "" || left.Email == account.Name {
			continue
		}
		m := move{account.Name, fmt.Sprintf("person-%d@restored.invalid", account.ID), left.Email}
		if _, err := readdress(ctx, q, m.from, m.via); err != nil {
			return err
		}
		moves = append(moves, m)
	}
	for _, m := range moves {
		moved, err := readdress(ctx, q, m.via, m.to)
		if err != nil {
			return err
		}
		if moved {
			done.Tightened = append(done.Tightened, fmt.Sprintf("%s is %s again.", m.from, m.to))
		} else {
			done.Withheld = append(done.Withheld, fmt.Sprintf("%s had become %s, which someone else has in the backup. They sign in as %s until you change that.", m.from, m.to, m.via))
		}
	}
	return nil
}

// readdress does nothing if the address is someone's.
func readdress(ctx context.Context, q postgres.Querier, from, to string) (moved bool, err error) {
	if _, err := accessdb.New(q).UserByEmail(ctx, to); !errors.Is(err, pgx.ErrNoRows) {
		return false, err
	}
	user, err := accessdb.New(q).UserLock(ctx, from)
	if err != nil {
		return false, err
	}
	return true, auth.SetEmail(ctx, q, user, to)
}
