package mail

import (
	"errors"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

// Message is one e-mail to one recipient.
type Message struct {
	// ID must be the same on every attempt, so that a mailbox can drop a repeat.
	ID            string
	To            string
	Subject, Text string
	// HTML, if there is any, says the same as Text.
	HTML string
	Date time.Time
}

// mime is the same whichever way the message goes.
func (m Message) mime(from string) (*gomail.Msg, error) {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(message.FromFormat("Callvault", from), message.To(m.To)); err != nil {
		return nil, err
	}
	message.Subject(m.Subject)
	message.SetDateWithValue(m.Date)
	message.SetMessageIDWithValue(m.ID + from[strings.LastIndex(from, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, m.Text+"\n")
	if m.HTML != "" {
		message.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	}
	return message, nil
}
