package asterisktest

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// phones is the carrier and every desk, on one socket. They speak just enough SIP for loopback, where nothing is lost.
type phones struct {
	conn            *net.UDPConn
	pbx             *net.UDPAddr
	port, mediaPort int

	mu      sync.Mutex
	legs    map[string]*leg // by Call-ID
	ringing []*leg          // that no scene has claimed
}

func listen(t testing.TB, pbxPort int) *phones {
	open := func() (*net.UDPConn, int) {
		conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn, conn.LocalAddr().(*net.UDPAddr).Port
	}
	p := &phones{pbx: &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: pbxPort}, legs: map[string]*leg{}}
	p.conn, p.port = open()
	media, mediaPort := open()
	p.mediaPort = mediaPort
	go p.sendSound(t.Context(), media)
	_ = p.conn.SetReadBuffer(4 << 20)
	go func() {
		packet := make([]byte, 64<<10)
		for {
			n, err := p.conn.Read(packet)
			if err != nil {
				return
			}
			p.receive(message(packet[:n]))
		}
	}()
	return p
}

// message is a SIP request or response.
type message string

func (m message) header(name string) string {
	_, rest, _ := strings.Cut(string(m), "\r\n"+name+": ")
	value, _, _ := strings.Cut(rest, "\r\n")
	return value
}

var (
	userPart  = regexp.MustCompile(`sip:([^@>; ]+)@`)
	audioPort = regexp.MustCompile(`m=audio (\d+)`)
	tagPart   = regexp.MustCompile(`;tag=([^;]+)`)
)

func find(part *regexp.Regexp, text string) string {
	if m := part.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

func (p *phones) write(body string, lines ...string) {
	text := fmt.Sprintf("%s\r\nContent-Length: %d\r\n\r\n%s", strings.Join(lines, "\r\n"), len(body), body)
	_, _ = p.conn.WriteToUDP([]byte(text), p.pbx) // A scene notices when nothing comes of it.
}

func (p *phones) receive(m message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	first := strings.Fields(string(m))
	if len(first) < 2 {
		return
	}
	l := p.legs[m.header("Call-ID")]
	defer func() {
		if port, err := strconv.Atoi(find(audioPort, string(m))); err == nil && l != nil {
			l.soundPort = port
		}
	}()
	switch method := first[0]; {
	case l == nil && method == "INVITE":
		l = p.newLeg(m.header("Call-ID"), find(userPart, first[1]), m.header("To"), m.header("From"))
		l.invite = m
		l.respond(m, "180 Ringing")
		p.ringing = append(p.ringing, l)
	case l == nil, method == "ACK":
	case method == "SIP/2.0":
		status, _ := strconv.Atoi(first[1])
		l.takeResponse(m, status)
	case method == "INVITE" && m.header("CSeq") == l.invite.header("CSeq"): // sent again
	default:
		l.respond(m, "200 OK")
		switch {
		case method == "CANCEL" && !l.answered:
			l.respond(l.invite, "487 Request Terminated")
			l.ended = true
		case method == "BYE":
			l.ended = true
		case method == "NOTIFY" && strings.HasPrefix(m.header("Subscription-State"), "terminated"):
			l.transferred = true
		}
	}
}

// claim returns a phone that is ringing for a caller, or nil. With an empty name it is any phone.
func (p *phones) claim(caller, name string) *leg {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ringing = slices.DeleteFunc(p.ringing, func(l *leg) bool { return l.ended })
	for i, l := range p.ringing {
		if (caller == "" || find(userPart, l.remote) == caller) && (name == "" || l.name == name) {
			p.ringing = slices.Delete(p.ringing, i, i+1)
			return l
		}
	}
	return nil
}

func (p *phones) cutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.legs {
		l.cut, l.ended = !l.ended, true
	}
}
