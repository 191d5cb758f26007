package settings

import "callvault/web/templates"

// AlertsView is the page of alert settings.
type AlertsView struct {
	Frame                    templates.Frame
	Checklist                Checklist
	Locked                   bool // there are settings that this server's key cannot open
	Mail, Webhook, Heartbeat AlertCard
	Microsoft                string // how mail goes through Microsoft 365, if it does
	Notices                  []AlertNotice
	Summaries                []SummaryMailRow
	MetricsURL               string
}

// AlertCard is one channel.
type AlertCard struct {
	On, Failing   bool
	Form          AlertForm
	Result        templates.FormResult
	PasswordSaved bool
	SavedHost     string // all that is shown of a saved address
	Note          string
}

// AlertForm is a channel's boxes. Each channel has only some of them.
type AlertForm struct {
	Host, Port, Security, User, Password, From, To string
	URL, Format                                    string
}

// AlertNotice is one notice to one destination.
type AlertNotice struct {
	At, Title, To, Note string
	State               templates.Badge
}

func (c AlertCard) badge() templates.Badge {
	switch {
	case !c.On:
		return templates.Badge{Text: "Off", Tone: templates.Plain}
	case c.Failing:
		return templates.Badge{Text: "Failing", Tone: templates.Bad}
	default:
		return templates.Badge{Text: "On", Tone: templates.Good}
	}
}

func (c AlertCard) passwordInput() templates.Input {
	in := templates.Input{Label: "Password", Name: "password", Type: "password", Value: c.Form.Password, Autocomplete: "new-password", Hint: "Stored encrypted."}
	if c.PasswordSaved {
		in.Hint = "One is saved. Leave this empty to keep it."
	}
	return in
}

func (c AlertCard) urlInput(label, hint string) templates.Input {
	if c.On {
		hint = "An address at " + c.SavedHost + " is saved, encrypted. Leave this empty to keep it."
	}
	return templates.Input{Label: label, Name: "url", Type: "url", Value: c.Form.URL, Hint: hint, Required: !c.On}
}

var (
	mailSecurities = []templates.Option{{Value: "starttls", Label: "STARTTLS (port 587)"}, {Value: "tls", Label: "TLS (port 465)"}, {Value: "none", Label: "None (a relay of your own)"}}
	webhookFormats = []templates.Option{{Value: "slack", Label: "Slack"}, {Value: "teams", Label: "Microsoft Teams"}, {Value: "json", Label: "Something else (JSON)"}}
)
