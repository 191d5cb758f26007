package asterisktest

import (
	"bytes"
	"context"
	"encoding/binary"
	"net"
	"time"
)

// silence is in G.711 µ-law.
func silence(length time.Duration) []byte {
	return bytes.Repeat([]byte{0xff}, int(8*length.Milliseconds()))
}

// sendSound sends each call a little silence now and then, since voicemail hangs up on a line that sends nothing.
func (p *phones) sendSound(ctx context.Context, conn *net.UDPConn) {
	const every, rtpHeader = 200 * time.Millisecond, 12
	packet := append(make([]byte, rtpHeader), silence(20*time.Millisecond)...)
	packet[0], packet[11] = 0x80, 1 // the version, and the sender's id
	for n := uint32(0); ctx.Err() == nil; n++ {
		binary.BigEndian.PutUint16(packet[2:], uint16(n))
		binary.BigEndian.PutUint32(packet[4:], n*uint32(8*every.Milliseconds()))
		p.mu.Lock()
		for _, l := range p.legs {
			if l.answered && !l.ended {
				_, _ = conn.WriteToUDP(packet, &net.UDPAddr{IP: p.pbx.IP, Port: l.soundPort})
			}
		}
		p.mu.Unlock()
		time.Sleep(every)
	}
}
