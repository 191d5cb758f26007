package layout

import (
	"regexp"
	"strings"

	"callvault/internal/call"
	"callvault/internal/provider/calllog"
)

// wordRule proposes a meaning for the words whose letters match. The first rule that fits stands.
type wordRule struct {
	letters *regexp.Regexp
	meaning string
}

func means[T ~string](meaning T, pattern string) wordRule {
	return wordRule{regexp.MustCompile(pattern), string(meaning)}
}

var notCalls = means(Skip, `fax|^sms|^mms|^chat|^email|phantom`)

var outcomeRules = []wordRule{
	notCalls,
	means(call.Voicemail, `voicemail|voicemessage|^vm$|leftmessage$|messageleft|mailbox`),
	means(call.Menu, `ivr|menu|prequeue|attendant|greeting`),
	means(call.Abandoned, `abandon|hang|hungup|drop|cancel|^lost`),
	means(call.Missed, `miss|noanswer|unanswer|notanswer|unserved|unhandled|notconnect|busy|reject|declin|refus|fail|congest|timeout|timedout|ringout|blocked|afterhours|outofhours`),
	means(call.Answered, `^(call)?(answer|connected|accepted|handled|completed?$|served|serviced|pickedup|received|incoming$|outgoing$)|^agent$`),
	means(call.Unknown, `^unknown$`),
}

var directionRules = []wordRule{
	notCalls,
	means(call.Internal, `^internal|intercom|^local$|^int$`),
	means(call.Outbound, `outbound|outgoing|^out$|^o$|originat|^diall?ed|^placed|^made`),
	means(call.Inbound, `inbound|incoming|^in$|^i$|terminat|^received|^missed`),
}

var (
	yes = regexp.MustCompile(`^(y|yes|true|t|1|filled)$`)
	no  = regexp.MustCompile(`^(n|no|false|f|0|empty)$`)
	// answerClue matches the header of a column that only an answered call fills in.
	answerClue = regexp.MustCompile(`answer|handled|connect|talk|agent|conversation|bill|duration|length`)
)

func firstMeaning(rules []wordRule, text string) string {
	letters := calllog.Letters(text)
	for _, rule := range rules {
		if rule.letters.MatchString(letters) {
			return rule.meaning
		}
	}
	return ""
}

// proposeOutcome reads a yes or a no by the question that its header asks. It is empty where there is nothing to go by.
func proposeOutcome(header, word string) string {
	letters := calllog.Letters(word)
	isYes, isNo := yes.MatchString(letters), no.MatchString(letters)
	if !isYes && !isNo {
		return firstMeaning(outcomeRules, word)
	}
	asked := call.Outcome(firstMeaning(outcomeRules, header))
	if asked == "" && answerClue.MatchString(calllog.Letters(header)) {
		asked = call.Answered
	}
	switch {
	case asked == "", isYes:
		return string(asked)
	case asked == call.Answered:
		return string(call.Abandoned)
	case asked == call.Abandoned, asked == call.Missed:
		return string(call.Answered)
	default:
		return ""
	}
}

// proposeJoined is proposeOutcome for a word made of several columns' cells. A voicemail outranks the rest, which must agree.
func proposeJoined(headers []string, word string) string {
	parts := strings.SplitN(word, joiner, len(headers))
	var meaning string
	var disagree bool
	for i, part := range parts {
		switch one := proposeOutcome(headers[i], part); {
		case one == string(call.Voicemail), one == Skip:
			return one
		case meaning == "":
			meaning = one
		case one != "" && one != meaning:
			disagree = true
		}
	}
	if disagree {
		return ""
	}
	return meaning
}
