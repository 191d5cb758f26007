package provider

import (
	"regexp"
	"strings"
	"time"

	"callvault/internal/provider/calllog"
	"callvault/internal/vault"
)

// Info is a provider's description of itself. Pages, commands and rules read it, and name no provider.
// Two more abilities show in its type: a Provider takes webhooks, and a Remote has a record that we can read.
type Info struct {
	Name  string // in URLs and commands, and stored
	Title string // for people

	// CustodyOnly marks a provider whose events are kept but say nothing of calls.
	CustodyOnly bool
	// SelfHosted marks a sender that the practice runs, perhaps on this machine.
	SelfHosted bool
	// Subscribes marks a provider whose account is a Subscriber. Pages then make its secret up and ask for none.
	Subscribes bool
	// ReportsArrival marks a provider that sends a webhook as soon as any call arrives.
	ReportsArrival bool
	// PollMissesQueueAnswers marks a provider whose polls see a caller leave a queue, but not whether somebody answered.
	PollMissesQueueAnswers bool
	// TellsStaff marks a provider that can tell who is free, and says what that takes. It is empty for one that cannot.
	TellsStaff string
	// Logs are the layouts of the call logs that it writes.
	Logs []*calllog.Layout

	// GlobalIDs means that no two calls have one id, whichever accounts they belong to.
	// Without it, each source's ids are its own. It decides the id of every stored call, so it never changes.
	GlobalIDs bool
	// IDForm tells its call ids from other providers'. It is nil if nothing does.
	IDForm *regexp.Regexp

	ReplyLimit time.Duration // how long it waits for our answer
	HookSuffix string        // what to add to the hook URL when pasting it

	Secret Field   // what verifies its webhooks; zero if it Subscribes
	API    []Field // what opens its record, in the order of the form
	// NewSecret makes up a secret for an admin who leaves it empty, and is shown it once. It is nil where the provider gives the secret.
	NewSecret func() string
	// SecretOpensAPI marks a provider whose signing secret can stand in for an API key.
	SecretOpensAPI bool
	Guide          Guide

	Cures     Cures
	Simulated Simulated
}

// IDSpace names the calls among which an id from this source is unique. It is what call.ID takes for
// the provider. It goes by the source's name, which outlasts a restore and a removal as its number does not.
func (i Info) IDSpace(source string) string {
	if i.GlobalIDs || i.CustodyOnly || i.Name == "" || source == "" {
		return i.Name
	}
	return i.Name + "/" + source
}

// IsSourceSpace reports whether an id space is one source's own.
func IsSourceSpace(space string) bool { return strings.Contains(space, "/") }

// ExampleAPIFlags is the least that a command must be given to open the provider's record, each flag after a space.
func (i Info) ExampleAPIFlags() (flags string) {
	for _, f := range i.API {
		if f.Example != "" {
			flags += " --" + f.Flag + " " + f.Example
		}
	}
	return flags
}

// Field is one value that an admin gives for a source.
type Field struct {
	Flag        string // the name of both the command's flag and the form's box
	Label, Hint string // on the form
	Help        string // in the command's help
	// Example stands for the value in a suggested command. It is empty for a field that such a command leaves out.
	Example string
	Secret  bool // never shown again
}

// Guide is what an admin has to know to connect a provider.
type Guide struct {
	Summary string
	// APIAdvice says where the API credentials come from, and what they are for.
	APIAdvice string
	Rotation  string // how to change the secret
	Voicemail VoicemailGuide

	Paste      string // empty where there is nothing to paste
	PasteTitle string // heads the address, where it is not pasted at the provider
	SuffixNote string // ends the sentence in which a command asks for HookSuffix
	Failover   string // what a failover URL is for, if the provider has one
	Slots      []Slot
	Never      string // the places where the address would do harm
	// LookFirst warns that a place holds one address, which the practice may rely on.
	LookFirst string
	// Sections are further ways to connect, each with text to copy.
	Sections []Section
}

// Slot is a place at the provider where a source's address may go.
type Slot struct{ Place, Learns, IfTaken string }

// Section is a titled list of steps. Its ID and theirs are ids on the page.
type Section struct {
	ID, Title, Advice string
	Steps             []Step
}

// Step is a command, or lines of configuration, to copy.
type Step struct {
	ID, Label, Advice string
	Text              func(hookURL string) string
}

// SecretPlaceholder stands for the source's secret in a step's text. A page that has just made the secret up puts it in.
const SecretPlaceholder = "YOUR_SIGNING_SECRET"

// Cures are a provider's own words for trouble with its webhooks.
type Cures struct {
	// Rejected adds a sentence to the usual remedy for a cause of rejection.
	Rejected map[vault.Cause]string
	// OldFormat names the webhooks that raise that notice, and NewFormat says how to get readable ones.
	OldFormat, NewFormat string
}

// Simulated tells the webhooks of a provider's simulator from real ones. It is zero for a provider with no simulator.
type Simulated struct {
	// Mark is text that each of them has in every release, even after an erasure.
	Mark []byte
	// Confirm is a second proof, where a real webhook could have the mark. It may be nil.
	Confirm func(body []byte) bool
}
