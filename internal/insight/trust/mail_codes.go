package trust

// The codes for trouble with e-mail. No figure depends on it, so neither raises the banner.
const (
	Mail       Code = "mail"
	MailSecret Code = "mail_secret"
)
