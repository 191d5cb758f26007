package vault

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"time"
)

// A spool file is a run of frames, each holding one webhook:
//
//	"CVS1"  payload length (4)  CRC-32C of the payload (4)  payload
//
// and the payload is
//
//	source id (4)  receipt in Unix nanoseconds (8)  key length (4)  head length (4)  key  head  body
//
// All numbers are big-endian. Another layout would take another mark. The URL in the
// head names the provider and the source, and counts for more than the source's id.
const (
	frameMark    = "CVS1"
	frameHeader  = 12
	payloadFixed = 20
	maxPayload   = MaxBody + 128<<10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func appendFrame(b []byte, e Event) []byte {
	key, head, start := e.StoredKey(), e.head(), len(b)
	b = append(append(b, frameMark...), make([]byte, 8)...)
	b = binary.BigEndian.AppendUint32(b, uint32(e.SourceID))
	b = binary.BigEndian.AppendUint64(b, uint64(e.ReceivedAt.UnixNano()))
	b = binary.BigEndian.AppendUint32(b, uint32(len(key)))
	b = binary.BigEndian.AppendUint32(b, uint32(len(head)))
	b = append(append(append(b, key...), head...), e.Body...)
	payload := b[start+frameHeader:]
	binary.BigEndian.PutUint32(b[start+4:], uint32(len(payload)))
	binary.BigEndian.PutUint32(b[start+8:], crc32.Checksum(payload, castagnoli))
	return b
}

// framesRead is how a file's reading went.
type framesRead struct {
	whole int64 // bytes, in the frames that could be read
	// damaged is set by unreadable bytes before a whole frame, or by a frame that is all
	// there and wrong. A crash in the middle of a write leaves neither.
	damaged bool
}

// readFrames passes on every whole frame.
func readFrames(from io.Reader, each func(Event) error) (read framesRead, err error) {
	r := bufio.NewReaderSize(from, frameHeader+maxPayload)
	for skipped := false; ; {
		header, err := r.Peek(frameHeader)
		if errors.Is(err, io.EOF) {
			return read, nil
		}
		if err != nil {
			return read, err
		}
		if size := int(binary.BigEndian.Uint32(header[4:])); string(header[:4]) == frameMark && size <= maxPayload {
			frame, err := r.Peek(frameHeader + size)
			if err != nil && !errors.Is(err, io.EOF) {
				return read, err
			}
			if e, ok := decodeFrame(frame); ok && err == nil {
				if err := each(e); err != nil {
					return read, err
				}
				read, skipped = framesRead{read.whole + int64(len(frame)), read.damaged || skipped}, false
				_, _ = r.Discard(len(frame)) // already buffered
				continue
			}
			read.damaged = read.damaged || err == nil
		}
		skipped = true
		_, _ = r.Discard(1)
	}
}

func decodeFrame(frame []byte) (Event, bool) {
	payload := frame[frameHeader:]
	if len(payload) < payloadFixed || crc32.Checksum(payload, castagnoli) != binary.BigEndian.Uint32(frame[8:]) {
		return Event{}, false
	}
	keySize, headSize := int64(binary.BigEndian.Uint32(payload[12:])), int64(binary.BigEndian.Uint32(payload[16:]))
	rest := payload[payloadFixed:]
	if keySize+headSize > int64(len(rest)) {
		return Event{}, false
	}
	return Event{
		Delivery:   deliveryFrom(rest[keySize:keySize+headSize], bytes.Clone(rest[keySize+headSize:])),
		SourceID:   int32(binary.BigEndian.Uint32(payload)),
		ReceivedAt: time.Unix(0, int64(binary.BigEndian.Uint64(payload[4:]))),
		Key:        string(rest[:keySize]),
		Origin:     Webhook,
	}, true
}
