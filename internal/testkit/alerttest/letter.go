package alerttest

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	netmail "net/mail"
	"strings"
)

// Letter is one e-mail, decoded.
type Letter struct {
	To, Subject, Body string
	Header            netmail.Header
	Encrypted         bool
	Greeting          string // the name in EHLO
	HTML              string // the alternative to Body, if there is one
}

func readLetter(r io.Reader) (Letter, error) {
	message, err := netmail.ReadMessage(r)
	if err != nil {
		return Letter{}, err
	}
	parts, err := partsOf(message)
	if err != nil {
		return Letter{}, err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	return Letter{Subject: subject, Body: parts["text/plain"], HTML: parts["text/html"], Header: message.Header}, err
}

// partsOf decodes a message's bodies, by media type.
func partsOf(message *netmail.Message) (map[string]string, error) {
	kind, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	if kind != "multipart/alternative" {
		body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
		return map[string]string{kind: string(body)}, err
	}
	parts, reader := map[string]string{}, multipart.NewReader(message.Body, params["boundary"])
	for {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		kind, _, _ = strings.Cut(part.Header.Get("Content-Type"), ";")
		parts[kind] = string(body)
	}
}
