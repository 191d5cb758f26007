package audit

import "cmp"

// ActionName words an action for people. One that it does not know keeps its code.
func ActionName(action string) string { return cmp.Or(actionNames[action], action) }

// A name says what was tried, and not that it worked: the outcome says that.
var actionNames = map[string]string{
	"session.signin":  "Sign in",
	"session.code":    "Sign in: give the code",
	"session.unlock":  "Unlock a screen",
	"session.signout": "Sign out",

	"call.search":     "Search calls",
	"call.view":       "View a call",
	"call.export":     "Export calls",
	"report.export":   "Export a report",
	"callback.list":   "View call-backs",
	"callback.search": "View closed call-backs",
	"callback.act":    "Work on a call-back",
	"event.search":    "Search raw events",
	"event.view":      "View a raw event",
	"audit.search":    "Search the audit log",
	"caller.find":     "Find a caller to erase",
	"caller.erase":    "Erase a caller",

	"account.link":     "Set own password by link",
	"account.password": "Change own password",
	"totp.enable":      "Turn two-step on",
	"totp.disable":     "Turn two-step off",
	"totp.codes":       "Make recovery codes",
	"totp.reset":       "Reset someone’s two-step",
	"user.first":       "Add the first admin",
	"user.add":         "Add a person",
	"user.change":      "Change a person",
	"user.link":        "Make a password link",
	"user.recover":     "Recover an account",
	"user.remove":      "Remove a person",
	"token.add":        "Make a link or token",
	"token.change":     "Change a link or token",
	"token.remove":     "Revoke a link or token",

	"site.add":            "Add a site",
	"site.change":         "Change a site",
	"site.remove":         "Remove a site",
	"site.closure.add":    "Add a closure",
	"site.closure.remove": "Remove a closure",
	"mapping.add":         "Add a number or queue",
	"mapping.move":        "Move a number or queue",
	"source.add":          "Add a source",
	"source.change":       "Change a source",
	"source.test":         "Test a source",
	"source.forget":       "Forget locked secrets",
	"source.remove":       "Remove a source",
	"alerts.change":       "Change alerts",
	"retention.change":    "Change retention",
	"checklist.hide":      "Hide the checklist",

	"import.run":           "Import calls",
	"import.undo":          "Undo an import",
	"reconcile.run":        "Run a sweep",
	"event.retry":          "Retry dead events",
	"event.set_aside":      "Set dead events aside",
	"replay.start":         "Start a replay",
	"replay.view":          "View a replay",
	"replay.stop":          "Stop a replay",
	"backup.run":           "Make a backup",
	"restore.run":          "Restore a backup",
	"repair.run":           "Repair the database",
	"upgrade-database.run": "Move to a newer PostgreSQL",
	"simulate.run":         "Simulate calls",
	"demo.feed":            "Switch the demo’s feed",
}
