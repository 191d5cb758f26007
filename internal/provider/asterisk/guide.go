package asterisk

import (
	"strings"

	"callvault/internal/provider"
)

// managerPlaceholder stands for the manager account's secret, which Callvault's server never learns.
const managerPlaceholder = "YOUR_MANAGER_SECRET"

// The manual has the same lines.
const (
	managerLines = `[callvault]
secret = ` + managerPlaceholder + `
deny = 0.0.0.0/0.0.0.0
permit = 127.0.0.1/255.255.255.255
read = ` + ReadClasses + `
write = reporting
writetimeout = 5000
eventfilter = !Event: VarSet`

	cdrLines = `[general]
enable = yes
unanswered = yes
congestion = yes

[csv]
usegmtime = yes
loguniqueid = yes
newcdrcolumns = yes`

	serviceCommands = `sudo asterisk -rx 'manager reload'
sudo chmod 600 /etc/callvault-relay.env
sudo systemctl enable --now callvault-relay`
)

func fixed(text string) func(string) string { return func(string) string { return text } }

func relaySettings(hookURL string) string {
	return "CALLVAULT_RELAY_TO=" + hookURL + "\nCALLVAULT_RELAY_SECRET=" + provider.SecretPlaceholder +
		"\nCALLVAULT_RELAY_AMI_USER=callvault\nCALLVAULT_RELAY_AMI_SECRET=" + managerPlaceholder + "\nCALLVAULT_RELAY_LOGS=/var/log/asterisk"
}

func relayCommand(hookURL string) string {
	return "callvault relay --to '" + strings.ReplaceAll(hookURL, "'", "%27") + "' --secret @signing-secret.txt \\\n" +
		"  --ami 127.0.0.1:5038 --ami-user callvault --ami-secret @manager-secret.txt \\\n" +
		"  --logs /var/log/asterisk --data /var/lib/callvault-relay"
}

var guide = provider.Guide{
	Summary:    "Also FreePBX. A small relay runs beside it.",
	Rotation:   "Add a new secret here, give it to the relay and restart that, and then retire the old one.",
	PasteTitle: "Where the relay posts",
	Paste:      "The relay posts to it, as set out below. No port is opened at the practice. Each phone system needs a source of its own, which should be given the sites that it serves.",
	Sections: []provider.Section{{
		ID: "relay", Title: "Set up the relay",
		Advice: "Do this on the machine that runs Asterisk, after putting the callvault program and callvault-relay.service there from the release’s archive.",
		Steps: []provider.Step{
			{
				ID: "relay-account", Label: "1. Add a manager account", Text: fixed(managerLines),
				Advice: "Add these lines to /etc/asterisk/manager.conf, whose [general] part must say enabled = yes. On FreePBX, add them to manager_custom.conf instead. " +
					"Make up the secret, such as with openssl rand -hex 16. The relay only watches and lists calls. Keep the permit line, since Asterisk lets any manager account do a little more.",
			},
			{
				ID: "relay-records", Label: "2. Have every call logged", Text: fixed(cdrLines),
				Advice: "Put these settings in /etc/asterisk/cdr.conf, and restart Asterisk at a quiet time. Calls that the relay misses are made up for from this log and queue_log. Check any other program that reads the log, since its columns change.",
			},
			{
				ID: "relay-settings", Label: "3. Write the relay’s settings", Text: relaySettings,
				Advice: "Save these as /etc/callvault-relay.env, with this source’s signing secret and the secret from step 1.",
			},
			{
				ID: "relay-start", Label: "4. Start it", Text: fixed(serviceCommands),
				Advice: "Then ring the practice, and watch the board. If the call does not appear, journalctl -u callvault-relay says why.",
			},
			{
				ID: "relay-command", Label: "Or, without systemd", Text: relayCommand,
				Advice: "Put each secret in its file, and have something restart this command when the machine starts.",
			},
		},
	}},
}
