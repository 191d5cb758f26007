package asterisktest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
)

// leg is one call on one of our phones. The phones' lock guards it.
type leg struct {
	*phones
	callID, name  string
	local, remote string  // the two parties, as From and To name them
	early         string  // the remote party, as named while it rings
	target        string  // where its requests go
	invite        message // empty if we placed it
	sequence      int
	offers        int
	soundPort     int

	legState
}

type legState struct{ replied, answered, ended, transferred, cut bool }

func (p *phones) newLeg(callID, name, local, remote string) *leg {
	l := &leg{phones: p, callID: callID, name: name, local: local + ";tag=" + rand.Text(), remote: remote, target: "sip:" + p.pbx.String()}
	p.legs[callID] = l
	return l
}

func (p *phones) dial(from, to string) *leg {
	p.mu.Lock()
	defer p.mu.Unlock()
	target := fmt.Sprintf("sip:%s@%s", to, p.pbx)
	l := p.newLeg(rand.Text(), from, fmt.Sprintf(`"Pat Example" <sip:%s@127.0.0.1>`, from), "<"+target+">")
	l.target = target
	l.request("INVITE", l.offer("sendrecv"), sdpType)
	return l
}

const sdpType = "Content-Type: application/sdp"

func (l *leg) offer(mode string) string {
	l.offers++
	return fmt.Sprintf("v=0\r\no=- 1 %d IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\nm=audio %d RTP/AVP 0\r\na=%s\r\n", l.offers, l.mediaPort, mode)
}

func (l *leg) contact() string { return fmt.Sprintf("Contact: <sip:%s@127.0.0.1:%d>", l.name, l.port) }

func (l *leg) request(method, body string, headers ...string) {
	l.sequence++
	l.requestAs(method, fmt.Sprint(l.sequence), "", body, headers...)
}

// requestAs can repeat an earlier request's number, as ACK and CANCEL do. They are part of its transaction unless they have a branch.
func (l *leg) requestAs(method, sequence, branch, body string, headers ...string) {
	l.write(body, append([]string{
		method + " " + l.target + " SIP/2.0", fmt.Sprintf("Via: SIP/2.0/UDP 127.0.0.1:%d;branch=z9hG4bK%s.%s%s", l.port, find(tagPart, l.local), sequence, branch),
		"Max-Forwards: 70", "From: " + l.local, "To: " + l.remote, "Call-ID: " + l.callID, "CSeq: " + sequence + " " + method, l.contact(),
	}, headers...)...)
}

func (l *leg) respond(to message, status string) {
	lines := []string{
		"SIP/2.0 " + status, "Via: " + to.header("Via"), "From: " + to.header("From"), "To: " + l.local,
		"Call-ID: " + l.callID, "CSeq: " + to.header("CSeq"), l.contact(),
	}
	if status == "200 OK" && strings.HasPrefix(string(to), "INVITE") {
		l.write(l.offer("sendrecv"), append(lines, sdpType)...)
	} else {
		l.write("", lines...)
	}
}

func (l *leg) takeResponse(m message, status int) {
	sequence, isInvite := strings.CutSuffix(m.header("CSeq"), " INVITE")
	switch l.replied = true; {
	case !isInvite || status == 100:
	case status < 200:
		l.early = m.header("To")
	case status < 300:
		l.remote, l.answered = m.header("To"), true
		l.requestAs("ACK", sequence, "ack", "")
	default:
		l.remote, l.ended = m.header("To"), l.ended || !l.answered
		l.requestAs("ACK", sequence, "", "")
	}
}

func (l *leg) state() legState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.legState
}

// do acts on a leg unless it has ended, and reports whether it did.
func (l *leg) do(action func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return false
	}
	action()
	return true
}

func (l *leg) pickUp() bool {
	return l.do(func() {
		l.answered = true
		l.respond(l.invite, "200 OK")
	})
}

// hangUp ends a call, stops calling, or declines one that rings.
func (l *leg) hangUp() {
	l.do(func() {
		switch l.ended = true; {
		case l.answered:
			l.request("BYE", "")
		case l.invite == "":
			l.requestAs("CANCEL", "1", "", "")
		default:
			l.respond(l.invite, "486 Busy Here")
		}
	})
}

func (l *leg) press(key rune) {
	l.do(func() {
		l.request("INFO", fmt.Sprintf("Signal=%c\r\nDuration=100\r\n", key), "Content-Type: application/dtmf-relay")
	})
}

func (l *leg) setMode(mode string) { l.do(func() { l.request("INVITE", l.offer(mode), sdpType) }) }

// refer hands the other party to a number, or if there is a second call, to whoever is at its far end.
func (l *leg) refer(number string, second *leg) {
	l.do(func() {
		target := fmt.Sprintf("sip:%s@%s", number, l.pbx)
		if second != nil {
			target += "?Replaces=" + url.QueryEscape(fmt.Sprintf("%s;to-tag=%s;from-tag=%s", second.callID, find(tagPart, cmp.Or(second.early, second.remote)), find(tagPart, second.local)))
		}
		l.request("REFER", "", "Refer-To: <"+target+">")
	})
}
