package damage

// rule is what a repair does about one table. The zero rule suits a table that
// people filled: a repair asks first, and keeps what it can read of a damaged page.
type rule struct {
	// replaceable rows are made again, or are not missed, so a repair need not ask.
	replaceable bool
	// exact rows are worse wrong than lost, so none is taken from a damaged page.
	exact bool
	// vital rows cannot be given up: the database is of no use without them.
	vital bool
	// replay is set where only a replay of every event makes the rows again.
	replay bool
	// fixup is SQL that puts right what depended on the lost rows.
	fixup string
	// advice says what the loss means, or what to do about it.
	advice string
}

const refoldEvery = "INSERT INTO refolds SELECT DISTINCT call_id FROM facts"

// forgetRollups follows every rewrite, since the rows that one gives up leave no mark. The database may be older than the table.
const forgetRollups = "DO $$ BEGIN IF to_regclass('rollups') IS NOT NULL THEN TRUNCATE rollups; END IF; END $$"

var disposable = rule{replaceable: true}

var rules = map[string]rule{
	// A stored event is promised byte for byte. Its loss is dealt with in events.go.
	"events": {exact: true},

	"calls": {
		replaceable: true, advice: "Its calls are made again from their events.",
		fixup: refoldEvery + " f WHERE NOT EXISTS (SELECT FROM calls c WHERE c.id = f.call_id) ON CONFLICT DO NOTHING",
	},
	"refolds": {replaceable: true, fixup: refoldEvery + " ON CONFLICT DO NOTHING"},
	"pending": {replaceable: true, replay: true, advice: "Every event is replayed, since it is not known which were waiting."},
	"facts": {
		replaceable: true, replay: true,
		advice: "Every event is replayed to make them again. Where retention has pruned an event, its call stands as it is, but cannot be made again.",
	},
	"listed_names": {replaceable: true, replay: true, advice: "Every event is replayed to make them again."},
	"staff_facts":  {replaceable: true, replay: true, advice: "Every event is replayed to make them again."},
	"staff_versions": {replaceable: true, fixup: `INSERT INTO staff_versions (source_id, person, aspects)
		SELECT source_id, person, array_agg(DISTINCT aspect) FROM staff_facts GROUP BY 1, 2 ON CONFLICT DO NOTHING`},
	"join_links":   {replaceable: true, fixup: refoldEvery + " ON CONFLICT DO NOTHING"},
	"join_watches": {replaceable: true, fixup: refoldEvery + " ON CONFLICT DO NOTHING"},
	"event_count":  {replaceable: true, fixup: "INSERT INTO event_count DEFAULT VALUES ON CONFLICT DO NOTHING"},
	"event_spans":  {replaceable: true, fixup: "DELETE FROM event_spans"},
	"rollups":      disposable, "rollup_marks": disposable, // forgetRollups sees to these

	"api_limits": disposable, "backlog_samples": disposable, "clock_readings": disposable, "damage_checks": disposable,
	"relay_heartbeats": disposable,
	"detail_requests":  disposable, "duties": disposable, "rejection_runs": disposable, "extensions": disposable, "notices": disposable, "rejections": disposable,
	"replay_calls": disposable, "replays": disposable, "sessions": disposable, "traffic": disposable, "welcome_links": disposable,
	"form_replies": disposable, "import_drafts": disposable,

	// One wrong bit in these could let someone see another site.
	"users":          {exact: true, advice: `Add the missing people again, an admin with "callvault user add".`},
	"user_sites":     {exact: true, advice: "Give people their sites again."},
	"tokens":         {exact: true, advice: "Make the missing tokens and wallboard links again."},
	"access_changes": {exact: true},
	"token_sites":    {exact: true, advice: "Make again the tokens and wallboard links that have lost their sites."},

	"sso_providers":  {exact: true, advice: "Set up single sign-on again, and require it again if you did."},
	"sso_identities": {exact: true, advice: "Give a new link to anyone whom single sign-on no longer knows."},
	"sso_rules":      {exact: true, advice: "Make the missing rules of single sign-on again."},
	"rescue_links":   disposable,

	"regions":       {exact: true, advice: "Make the missing regions again, and give them to their people."},
	"site_regions":  {exact: true, advice: "Put sites in their regions again."},
	"user_regions":  {exact: true, advice: "Give people their regions again."},
	"token_regions": {exact: true, advice: "Make again the tokens and wallboard links that have lost their regions."},

	// One wrong bit could put a name beside another's number, or show it at another site.
	"patient_numbers": {exact: true, advice: "Upload the patient list again."},
	"patient_list":    {advice: "Upload the patient list again."},

	// One wrong digit would leave a patient's calls out.
	"ignored_numbers": {exact: true, advice: "Numbers whose mark is missing count as patients again, until they are marked again."},
	"day_notes":       {advice: "Some notes on days may be gone."},

	"work_alerts":       {advice: "Look over each site's alerts."},
	"work_alert_people": {advice: "Look over who gets each site's alerts."},

	"digests":       {advice: "Some managers may have to turn their summary by e-mail on again."},
	"mail_failures": {advice: "Send a test e-mail under Settings, Alerts."},
	"digest_sends":  {advice: "Some managers may get their latest summary by e-mail a second time."},

	// A wrong number would delete backups, and a wrong recipient would make ones that nobody can open.
	"backup_settings": {exact: true, advice: "Look over the backups' folder and number under Settings, Backups."},
	"backup_state":    disposable,

	"alert_refusals":   disposable,
	"sign_in_failures": disposable,
	"access_policy": {
		exact: true, fixup: "INSERT INTO access_policy (audit_years) VALUES (0) ON CONFLICT DO NOTHING",
		advice: "Two-step sign-in may no longer be required, and the audit log may be kept forever; set both again under Settings, Access review.",
	},

	// A wrong period would prune events for good.
	"retention": {
		exact: true, fixup: "INSERT INTO retention (days) VALUES (0) ON CONFLICT DO NOTHING",
		advice: `Raw events are now kept forever; set the period again with "callvault retention".`,
	},
	"sites": {
		fixup:  "INSERT INTO refolds SELECT id FROM calls WHERE site_id <> 0 AND site_id NOT IN (SELECT id FROM sites) ON CONFLICT DO NOTHING",
		advice: `Look over "callvault site list", and add any site that is missing.`,
	},
	// A wrong site would show one site's callers to another's staff.
	"site_merges":      {exact: true, advice: `A merged site may be back in "callvault site list". Merge it again.`},
	"group_targets":    {advice: `Look over the group's targets with "callvault site targets".`},
	"callback_actions": {advice: "Call-backs whose closing is missing are back on the list, and some notes may be gone."},

	"overlap_checks": {replaceable: true, fixup: refoldEvery + " ON CONFLICT DO NOTHING"},
	"left_out_calls": {fixup: refoldEvery + " ON CONFLICT DO NOTHING", advice: "Test calls whose mark is missing count again, until they are marked again."},
	"import_shares":  {advice: "Undoing an import may take out calls that a later file also brought. Importing that file again brings them back."},
	"import_layouts": {exact: true, advice: "The next file with a layout that is missing is asked about again."},
	"mapping_moves":  {advice: "Imported calls that had moved with their number may go back to the site that their file names."},

	"names":    {advice: "Some phones and queues may have lost their names. Give them again under Names."},
	"mappings": {advice: `Look over the numbers, queues and extensions in "callvault site list".`},
	"sources":  {advice: `Look over "callvault source list" now: webhooks for a source that is missing are refused until it is added again.`},
	"erasures": {advice: "What is stored stays erased, but a caller whose erasure is missing is not recognised in what arrives late."},

	"settings": {fixup: "INSERT INTO settings (revision) VALUES (extract(epoch FROM now())) ON CONFLICT DO NOTHING"},
	// Versions count up from 0, so only the number of rows has to be right.
	"goose_db_version": {vital: true, fixup: `WITH doubtful AS (DELETE FROM goose_db_version RETURNING id)
		INSERT INTO goose_db_version (version_id, is_applied) SELECT generate_series(0, count(*) - 1), true FROM doubtful`},
}
