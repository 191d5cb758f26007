package sim

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"net/http"
	"time"
)

// Mailbox says what a simulated account does with its voicemails. The zero value keeps and transcribes them all.
type Mailbox struct {
	KeptFor       time.Duration // from the end of the call; 0 for ever
	TranscriptLag time.Duration // from the end of the call
	NoTranscripts bool
	// NoRanges is storage that sends the whole file whatever is asked for.
	NoRanges bool
}

// Keeps reports whether a call's message has yet to be deleted.
func (m Mailbox) Keeps(c Call, now time.Time) bool {
	return m.KeptFor == 0 || now.Sub(c.End()) < m.KeptFor
}

// Transcribed reports whether the transcript of a call's message is finished.
func (m Mailbox) Transcribed(c Call, now time.Time) bool { return now.Sub(c.End()) >= m.TranscriptLag }

// ServeAudio answers with a call's message.
func (m Mailbox) ServeAudio(w http.ResponseWriter, r *http.Request, c Call) {
	if m.NoRanges {
		r.Header.Del("Range")
	}
	w.Header().Set("Content-Type", "audio/x-wav")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(c.Message()))
}

var transcripts = []string{
	"Hello, I was hoping to move my appointment on Thursday to some time next week. Mornings are best. Could you ring me back? Thank you.",
	"Hi, I asked for a repeat prescription on Monday and the pharmacy says it has not arrived. I have two days left. Please call me on this number.",
	"Good morning. I had a message asking me to ring about my blood test. I am at work until three, and free after that.",
	"Hello, I need to book a check-up for my daughter, any day after school. There is no rush. Thanks very much.",
	"Hi, I have been holding for a while and have to go. It is about a referral letter that the hospital has not received. Please ring when you can.",
	"Hello, I am sorry, but I cannot make it this afternoon. Please give the slot to someone else, and ring me to find another.",
}

// Transcript is what the caller said in their message.
func (c Call) Transcript() string {
	return transcripts[crc32.ChecksumIEEE([]byte(c.ID))%uint32(len(transcripts))]
}

// Message stands for the caller's voice: a WAV file of six soft notes, which differ from call to call.
func (c Call) Message() []byte {
	const rate, notes = 8000, 6
	pitches := []float64{262, 294, 330, 392, 440}
	order := binary.LittleEndian

	file := order.AppendUint32([]byte("RIFF"), 36+2*rate*notes)
	file = append(file, "WAVEfmt "...)
	// The format's length; PCM and one channel; samples and bytes a second; bytes and bits a sample.
	for _, field := range []uint32{16, 1 | 1<<16, rate, 2 * rate, 2 | 16<<16} {
		file = order.AppendUint32(file, field)
	}
	file = order.AppendUint32(append(file, "data"...), 2*rate*notes)
	tune := crc32.ChecksumIEEE([]byte(c.ID))
	for range notes {
		pitch := pitches[tune%uint32(len(pitches))]
		tune /= uint32(len(pitches))
		for i := range rate {
			t := float64(i) / rate
			file = order.AppendUint16(file, uint16(int16(5000*math.Exp(-5*t)*math.Sin(2*math.Pi*pitch*t))))
		}
	}
	return file
}
