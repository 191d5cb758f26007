package db

// Tables names every table that a migration makes. Backup, restore and repair touch no other, since the database may
// hold another program's too. Add a new one at the end: a backup lists them in this order, which satisfies their
// references. One that a later migration drops stays here, since older databases and backups have it.
var Tables = []string{
	"settings", "sites", "mappings", "sources", "source_sites", "events", "pending", "facts", "calls", "refolds", "feeds",
	"notices", "traffic", "incidents", "duties", "users", "user_sites", "tokens", "token_sites", "sessions", "extensions",
	"reconciliation", "subscriptions", "sweeps", "detail_requests", "api_limits", "event_count", "callback_claims",
	"callback_notes", "imports", "closures", "welcome_links", "audit_log", "rejections", "backlog_samples", "clock_readings",
	"alert_settings", "alert_ledgers", "work_alerts", "work_alert_people", "digests", "digest_sends", "mail_failures",
	"event_spans", "replays", "replay_calls", "retention", "erasures", "custody_periods",
	"damage_checks", "installation", "instances", "rejection_runs", "erased_ids", "access_changes", "site_shutdowns",
	"callback_actions", "earlier_site_terms", "join_links", "join_watches", "form_replies", "import_shares", "left_out_calls",
	"overlap_checks", "mapping_moves", "import_layouts", "import_drafts", "names", "listed_names",
	"patient_numbers", "patient_list",
	"staff_facts", "staff_versions",
	"regions", "site_regions", "user_regions", "token_regions",
	"ignored_numbers", "day_notes",
	"sso_providers", "sso_identities", "sso_rules", "rescue_links",
	"site_merges", "group_targets",
	"rollups", "rollup_marks",
	"relay_heartbeats",
	"backup_settings", "backup_state",
	"access_policy", "sign_in_failures",
	"alert_refusals",
}

// Derived names the tables whose rows no backup has, since a server makes them again.
var Derived = []string{"rollups", "rollup_marks", "backup_state"}

// ShortLived names the tables whose rows no backup has, since they are promised to be gone soon.
var ShortLived = []string{"import_drafts", "rescue_links", "sign_in_failures"}

var views = []string{"telling_sweeps", "source_namesakes", "user_sight", "token_sight", "ignored_at_sites"}

var functions = []string{
	"uncount_events", "end_welcome_links", "user_account", "token_account", "sign_in_mark", "lesser_role", "note_access",
	"note_user_access", "note_token_access", "overlap_period",
	"note_user", "note_token", "note_region_access", "release_identity", "rule_account", "note_rule", "note_policy_access",
	"caller_group", "mark_changed_calls", "mark_callback_action", "mark_ignored_number",
}

// Objects lists all that the migrations make, as in "TABLE events". The database keeps
// the list, so that an older release can take a newer one's schema away in a restore.
func Objects() (objects []string) {
	add := func(kind string, names []string) {
		for _, name := range names {
			objects = append(objects, kind+" "+name)
		}
	}
	add("TABLE", Tables)
	add("VIEW", views)
	add("FUNCTION", functions)
	return objects
}
