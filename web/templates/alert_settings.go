package templates

// AlertsView is the page of alert settings.
type AlertsView struct {
	Frame                    Frame
	Checklist                Checklist
	Locked                   bool // there are settings that this server's key cannot open
	Mail, Webhook, Heartbeat AlertCard
	Notices                  []AlertNotice
	MetricsURL               string
}

// AlertCard is one channel.
type AlertCard struct {
	On, Failing   bool
	Form          AlertForm
	Result        FormResult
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
	State               Badge
}

func (c AlertCard) badge() Badge {
	switch {
	case !c.On:
		return Badge{"Off", Plain}
	case c.Failing:
		return Badge{"Failing", Bad}
	default:
		return Badge{"On", Good}
	}
}

func (c AlertCard) passwordInput() Input {
	in := Input{Label: "Password", Name: "password", Type: "password", Value: c.Form.Password, Autocomplete: "new-password", Hint: "Stored encrypted."}
	if c.PasswordSaved {
		in.Hint = "One is saved. Leave this empty to keep it."
	}
	return in
}

func (c AlertCard) urlInput(label, hint string) Input {
	if c.On {
		hint = "An address at " + c.SavedHost + " is saved, encrypted. Leave this empty to keep it."
	}
	return Input{Label: label, Name: "url", Type: "url", Value: c.Form.URL, Hint: hint, Required: !c.On}
}

var (
	mailSecurities = []Option{{"starttls", "STARTTLS (port 587)"}, {"tls", "TLS (port 465)"}, {"none", "None (a relay of your own)"}}
	webhookFormats = []Option{{"slack", "Slack"}, {"teams", "Microsoft Teams"}, {"json", "Something else (JSON)"}}
)
