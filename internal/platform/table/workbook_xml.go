package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var errMalformed = errors.New("its XML is malformed")

// shortTokens stops the XML decoder, which has no limit of its own, at a token over MaxRow.
type shortTokens struct {
	io.Reader
	length int
}

func (s *shortTokens) Read(p []byte) (int, error) {
	if s.length > MaxRow {
		return 0, errLongCell
	}
	n, err := s.Reader.Read(p)
	s.length += n
	return n, err
}

// eachToken visits a part's XML. A part that is absent has none.
func eachToken(part *zip.File, visit func(xml.Token) error) error {
	if part == nil {
		return nil
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	in := &shortTokens{Reader: r}
	decoder, depth := xml.NewDecoder(in), 0
	for {
		in.length = 0
		token, err := decoder.RawToken()
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
		if err == nil {
			if err := visit(token); err != nil {
				return err
			}
			continue
		}
		// A syntax error's own words may quote a cell.
		if _, syntax := errors.AsType[*xml.SyntaxError](err); syntax || errors.Is(err, io.EOF) && depth != 0 {
			return errMalformed
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// value gathers the text of a cell or of a shared string, which may come in runs, without any phonetic guide.
type value struct {
	text             []byte
	inText, phonetic bool
}

func (v *value) take(token xml.Token) error {
	switch e := token.(type) {
	case xml.StartElement:
		v.phonetic = v.phonetic || e.Name.Local == "rPh"
		v.inText = !v.phonetic && (e.Name.Local == "t" || e.Name.Local == "v")
	case xml.EndElement:
		v.inText, v.phonetic = false, v.phonetic && e.Name.Local != "rPh"
	case xml.CharData:
		if v.inText {
			if v.text = append(v.text, e...); len(v.text) > MaxRow {
				return errLongCell
			}
		}
	}
	return nil
}

var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// finish returns the text and begins the next. Excel escapes control characters, which become spaces.
func (v *value) finish() string {
	text := string(v.text)
	if v.text = v.text[:0]; !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(code string) string {
		r, _ := strconv.ParseInt(code[2:6], 16, 32)
		return string(max(rune(r), ' '))
	})
}

// sharedStrings is the text that a workbook's cells refer to by number.
type sharedStrings struct {
	// blocks spare the copies that one growing slice would leave behind.
	blocks []string
	ends   []uint32 // of each string, in its block
}

const (
	stringsPerBlock  = 1024
	maxSharedEntries = 4_000_000
)

func (s *sharedStrings) read(part *zip.File) error {
	if part != nil && part.UncompressedSize64 > MaxSharedStrings {
		return errSharedStrings
	}
	var v value
	var block []byte
	size := 0
	err := eachToken(part, func(token xml.Token) error {
		if e, ok := token.(xml.EndElement); !ok || e.Name.Local != "si" {
			return v.take(token)
		}
		text := v.finish()
		if size += len(text); size > maxSharedText || len(s.ends) == maxSharedEntries {
			return errSharedText
		}
		block = append(block, text...)
		if s.ends = append(s.ends, uint32(len(block))); len(s.ends)%stringsPerBlock == 0 {
			s.blocks, block = append(s.blocks, string(block)), block[:0]
		}
		return nil
	})
	s.blocks = append(s.blocks, string(block))
	return err
}

func (s *sharedStrings) at(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", errors.New("a cell's text is missing")
	}
	var start uint32
	if i%stringsPerBlock > 0 {
		start = s.ends[i-1]
	}
	return s.blocks[i/stringsPerBlock][start:s.ends[i]], nil
}
