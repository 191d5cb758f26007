// Package asterisktest places scripted calls on a real Asterisk, and keeps recordings of what it then said and
// logged. The carrier and the desks are SIP phones of our own, so the truth of each call is what the script did.
package asterisktest

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/template"
	"time"

	"callvault/internal/provider/asterisk/ami"
)

//go:embed config
var config embed.FS

// PBX is a running Asterisk, whose SIP, sound and manager ports are on loopback. PJSIP also opens a DNS client's
// sockets, which no setting confines, but the configuration has no name to look up.
type PBX struct {
	// AMI is the manager interface's address. User can only read, as the relay's account does.
	AMI, User, Secret string
	// Logs is its log folder.
	Logs string

	t            testing.TB
	program, dir string
	process      *exec.Cmd
	phones       *phones

	mu     sync.Mutex
	script *ami.Conn
	ids    map[string]string // the Linkedid of each call that was placed, by its SIP Call-ID
}

// Start runs the program that $ASTERISK names, or else the asterisk on PATH, until the test ends.
func Start(t testing.TB) *PBX {
	t.Helper()
	program := os.Getenv("ASTERISK")
	if program == "" {
		program = "asterisk"
	}
	// The folder holds a socket, whose path must be shorter than a test's own folder may be.
	dir, err := os.MkdirTemp("", "pbx") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	amiPort, sipPort := freePort(t), freePort(t)
	p := &PBX{
		AMI: net.JoinHostPort("127.0.0.1", strconv.Itoa(amiPort)), User: "callvault", Secret: rand.Text(), Logs: filepath.Join(dir, "log"),
		t: t, program: program, dir: dir, phones: listen(t, sipPort), ids: map[string]string{},
	}
	if err := p.configure(amiPort, sipPort); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	p.Restart()
	return p
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

func (p *PBX) configure(amiPort, sipPort int) error {
	settings := struct {
		Dir, User, Secret            string
		AMIPort, SIPPort, PhonesPort int
		Desks, RushDesks             []string
	}{p.dir, p.User, p.Secret, amiPort, sipPort, p.phones.port, Desks(), numbered(201, 212)}
	for _, folder := range []string{"etc", "spool", "log/cdr-csv"} {
		if err := os.MkdirAll(filepath.Join(p.dir, folder), 0o700); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(p.dir, "music.ulaw"), silence(10*time.Second), 0o600); err != nil {
		return err
	}
	files, err := template.ParseFS(config, "config/*")
	if err != nil {
		return err
	}
	for _, file := range files.Templates() {
		var text strings.Builder
		if err := errors.Join(file.Execute(&text, settings), os.WriteFile(filepath.Join(p.dir, "etc", file.Name()), []byte(text.String()), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// Restart starts a phone system that was killed, and waits until it takes calls.
func (p *PBX) Restart() {
	p.t.Helper()
	p.process = exec.Command(p.program, "-f", "-C", filepath.Join(p.dir, "etc", "asterisk.conf"))
	if err := p.process.Start(); err != nil {
		p.t.Fatalf("start Asterisk, which ASTERISK may name if it is not on PATH: %v", err)
	}
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	for ctx.Err() == nil {
		if conn, err := ami.Dial(ctx, p.AMI, "script", p.Secret); err == nil {
			if takesCalls(conn) {
				p.mu.Lock()
				p.script = conn
				p.mu.Unlock()
				go p.learnIDs(conn)
				return
			}
			_ = conn.Close()
		}
		time.Sleep(200 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(p.Logs, "messages"))
	p.t.Fatalf("Asterisk did not start:\n%s", log)
}

// takesCalls asks after the queues, which are the last to load.
func takesCalls(conn *ami.Conn) bool {
	if conn.Send(ami.Message{"Action": "QueueSummary", "Queue": "450"}) != nil {
		return false
	}
	for {
		if m, err := conn.Read(); err != nil || m["Response"] != "" {
			return m["Response"] == "Success"
		}
	}
}

// Kill ends the phone system as a power cut would. The calls that were under way are Broken.
func (p *PBX) Kill() {
	if p.process != nil && p.process.Process != nil {
		_ = p.process.Process.Kill()
		_ = p.process.Wait()
	}
	p.process = nil
	p.phones.cutAll()
}

func (p *PBX) learnIDs(conn *ami.Conn) {
	defer func() { _ = conn.Close() }()
	for {
		m, err := conn.Read()
		if err != nil {
			return
		}
		p.mu.Lock()
		if m["UserEvent"] == "Placed" && p.ids[m["Tag"]] == "" {
			p.ids[m["Tag"]] = m["Linkedid"]
		}
		p.mu.Unlock()
	}
}

func (p *PBX) idOf(l *leg) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ids[l.callID]
}

func (p *PBX) send(action ami.Message) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.script.Send(action)
}
