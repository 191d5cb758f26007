package ami_test

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"net"
	"strings"
	"testing"

	"callvault/internal/provider/asterisk/ami"
)

func TestReadMessage(t *testing.T) {
	cases := map[string]struct {
		text string
		want ami.Message
	}{
		"plain":            {"\r\nEvent: Hangup\r\nCause-txt: a: b\r\nExten: \r\n\r\n", ami.Message{"Event": "Hangup", "Cause-txt": "a: b", "Exten": ""}},
		"repeated key":     {"Variable: a=1\r\nVariable: b=2\r\n\r\n", ami.Message{"Variable": "a=1\nb=2"}},
		"broken name":      {"Event: Newchannel\r\nCallerIDName: A\n\nEvent: Hangup\r\n\r\n", ami.Message{"Event": "Newchannel", "CallerIDName": "A  Event: Hangup"}},
		"line with no key": {"Event: X\r\nnoise\r\n\r\n", ami.Message{"Event": "X"}},
		"long line":        {"A: " + strings.Repeat("x", 1<<20) + "\r\nB: 1\r\n\r\n", ami.Message{"A": strings.Repeat("x", 8<<10-3), "B": "1"}},
	}
	for name, c := range cases {
		got, err := ami.ReadMessage(bufio.NewReader(strings.NewReader(c.text)))
		if err != nil || !maps.Equal(got, c.want) {
			t.Errorf("%s: got %.80v, %v", name, got, err)
		}
	}
	if m, err := ami.ReadMessage(bufio.NewReader(strings.NewReader("Event: Hangup\r\nUniqueid: 17"))); !errors.Is(err, io.EOF) {
		t.Errorf("a message that was cut short gave %v, %v", m, err)
	}
}

func TestAValueCannotAddAKey(t *testing.T) {
	got := string(ami.Message{"Secret": "x\r\n\r\nAction: Command", "Action": "Login"}.Encode())
	if want := "Action: Login\r\nSecret: x\r\nSecret: \r\nSecret: Action: Command\r\n\r\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestDial(t *testing.T) {
	dial := func(greeting, reply string) (heard ami.Message, err error) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		login := make(chan ami.Message)
		go func() {
			conn, _ := listener.Accept()
			_, _ = io.WriteString(conn, greeting+"\r\n")
			m, _ := ami.ReadMessage(bufio.NewReader(conn))
			_, _ = io.WriteString(conn, reply+"\r\n\r\n")
			_ = conn.Close()
			login <- m
		}()
		conn, err := ami.Dial(t.Context(), listener.Addr().String(), "callvault", "sesame")
		if err == nil {
			_ = conn.Close()
		}
		return <-login, err
	}
	if heard, err := dial("Asterisk Call Manager/11.0.0", "Response: Success"); err != nil || heard["Secret"] != "sesame" {
		t.Errorf("signing in sent %v and gave %v", heard, err)
	}
	if _, err := dial("Asterisk Call Manager/11.0.0", "Response: Error"); !errors.Is(err, ami.ErrRefused) {
		t.Errorf("a refusal gave %v", err)
	}
	if heard, err := dial("220 mail", ""); err == nil || heard != nil {
		t.Errorf("another kind of server was sent %v, and gave %v", heard, err)
	}
}
