package installation

import "errors"

// ErrForeignBackup means that a restore was given another installation's backup.
var ErrForeignBackup = errors.New("the backup is of another installation than this data folder, so nothing was changed; check the file, restore it into a data folder of its own, or add --adopt to make this folder that installation's")

// Problem is why a database cannot be this data folder's.
type Problem string

// The problems. None passes by itself: an operator has to act.
const (
	Missing    Problem = "missing"
	Unsure     Problem = "unsure" // missing, from a folder that does not say whether it had a private one
	Empty      Problem = "empty"
	Foreign    Problem = "foreign"
	Unnamed    Problem = "unnamed"    // DATABASE_URL is not set, and must be
	Misnamed   Problem = "misnamed"   // DATABASE_URL is set, and must not be
	Newer      Problem = "newer"      // than this release
	Older      Problem = "older"      // than it was when this server started
	Unstarting Problem = "unstarting" // the private PostgreSQL
)

const restoreOrAdopt = `run "callvault restore --replace FILE" with the latest backup, or "callvault adopt" to start afresh`

var advice = map[Problem]struct{ state, cure string }{
	Missing:    {"is missing", "put it back, or " + restoreOrAdopt},
	Unsure:     {"is not there, though this data folder has been in use", "set DATABASE_URL if the server has it, or else " + restoreOrAdopt},
	Empty:      {"is empty, though this data folder has been in use", "correct DATABASE_URL, or " + restoreOrAdopt},
	Foreign:    {"belongs to another installation than this data folder", "correct DATABASE_URL or CALLVAULT_DATA, or " + restoreOrAdopt},
	Unnamed:    {"is not the one to use, since this data folder's database is elsewhere", `set DATABASE_URL as the server has it, or run "callvault adopt" to change to a private database`},
	Misnamed:   {"is not the one to use, since this data folder has a private database", `unset DATABASE_URL, or run "callvault adopt" to change to that database`},
	Newer:      {"has been upgraded by a newer Callvault", `install that release, or go back with "callvault restore --replace FILE" and a backup from before the upgrade`},
	Older:      {"has been restored for an older Callvault", "install that release, or restart this one to upgrade the database again"},
	Unstarting: {"cannot be started", `run "callvault doctor" for the cause and the cure`},
}

// Error says that the database at hand cannot be used, and what to do.
type Error struct {
	Problem  Problem
	Database string // as in "the private database in /var/lib/callvault"
	Cause    error  // for Unstarting, which has its own cure
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Cause.Error()
	}
	return e.Database + " " + advice[e.Problem].state + "; " + advice[e.Problem].cure
}

func (e *Error) Unwrap() error { return e.Cause }

// Public says the same with no path or address in it, for a page that anyone can open.
func (e *Error) Public() string {
	return "The database " + advice[e.Problem].state + ". On the server, " + advice[e.Problem].cure + "."
}
