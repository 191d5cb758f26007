package trust

// The codes for trouble with e-mail and alerts. No figure depends on those, so none raises the banner.
const (
	Mail         Code = "mail"
	MailSecret   Code = "mail_secret"
	AlertRefused Code = "alert_refused"
)
