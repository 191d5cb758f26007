package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/ingest/source"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/localpg"
	"callvault/internal/platform/postgres"
)

// dataFolder is what the data folder says of its installation.
type dataFolder struct {
	binding installation.Binding
	copy    source.Copy
}

func (d *Data) readFolder() (dataFolder, error) {
	binding, err := installation.Read(d.config.DataDir)
	f := dataFolder{binding, d.Sources.ReadCopy()}
	// The package starts the service, and so makes a private database, before anyone can set DATABASE_URL.
	if binding.Private && !d.db.isPrivate() && f.copy.Empty() {
		return dataFolder{}, err
	}
	return f, err
}

// used reports whether the folder has ever had a database. If so, it is never given a new one unasked.
func (f dataFolder) used() bool { return f.binding.Bound() || f.copy.Exists }

func (f dataFolder) installation() uuid.UUID {
	if f.binding.Bound() {
		return f.binding.ID
	}
	return f.copy.Installation()
}

// belongsTo reports whether a database that has tables is the folder's. A folder with nothing to tell by joins any.
func (f dataFolder) belongsTo(ctx context.Context, q postgres.Querier, db postgres.Identity) (bool, error) {
	if id := f.installation(); id != uuid.Nil && db.Installation != uuid.Nil {
		return id == db.Installation || slices.Contains(db.Replaced, id), nil
	}
	if f.copy.Empty() {
		return true, nil
	}
	return f.copy.SharesASource(ctx, q)
}

// checkKind refuses a missing or a stray DATABASE_URL. The id cannot: a copy of the database has the same.
func (d *Data) checkKind(f dataFolder) error {
	switch {
	case !f.binding.Bound() || f.binding.Private == d.db.isPrivate():
		return nil
	case f.binding.Private:
		return d.db.problem(installation.Misnamed, nil)
	default:
		return d.db.problem(installation.Unnamed, nil)
	}
}

// checkPlace refuses what is wrong before any database is asked.
func (d *Data) checkPlace(f dataFolder) error {
	if err := d.checkKind(f); err != nil || !d.db.isPrivate() || !f.used() || localpg.Exists(d.config.DataDir) {
		return err
	}
	if f.binding.Bound() {
		return d.db.problem(installation.Missing, nil)
	}
	return d.db.problem(installation.Unsure, nil)
}

// checkBelongs refuses a database that is not the folder's.
func (d *Data) checkBelongs(ctx context.Context, f dataFolder, q postgres.Querier, id postgres.Identity) error {
	if id.Schema == 0 && f.used() {
		return d.db.problem(installation.Empty, nil)
	}
	ours, err := f.belongsTo(ctx, q, id)
	if err != nil {
		return fmt.Errorf("read the sources: %w", err)
	}
	if !ours {
		return d.db.problem(installation.Foreign, nil)
	}
	return nil
}

func (d *Data) bind(f dataFolder, id uuid.UUID, others ...uuid.UUID) error {
	return f.binding.MovedTo(id, d.db.isPrivate(), append(others, f.copy.Installation())...).Write(d.config.DataDir)
}

// CheckExists keeps a command that was pointed at the wrong place from making a database,
// and reporting success on it. For a data folder that has been in use, Open sees to that.
func CheckExists(ctx context.Context, c Config) (err error) {
	d, err := prepare(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if folder, err := d.readFolder(); err != nil || folder.used() {
		return err
	}
	if c.DatabaseURL == "" {
		if !localpg.Exists(c.DataDir) {
			return fmt.Errorf("there is no database in %s; set CALLVAULT_DATA or DATABASE_URL as the server has it", c.DataDir)
		}
		return nil
	}
	pool, err := postgres.Open(c.DatabaseURL, postgres.PoolConfig{Name: "command", Size: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	id, err := d.identify(ctx, pool)
	if err == nil && id.Schema == 0 {
		return fmt.Errorf("%s holds nothing of Callvault's; set DATABASE_URL as the server has it", c.DatabaseName())
	}
	return err
}

// CheckBelongs says why a database is not the data folder's, and changes nothing.
// With a nil db it says what can be told without one.
func CheckBelongs(ctx context.Context, c Config, db postgres.Querier) (err error) {
	d, err := prepare(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	folder, err := d.readFolder()
	if err != nil {
		return err
	}
	if db == nil {
		return d.checkPlace(folder)
	}
	id, err := postgres.Identify(ctx, db)
	if err != nil {
		return err
	}
	return d.checkBelongs(ctx, folder, db, id)
}
