package server

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"callvault/internal/platform/refusal"
	"callvault/internal/platform/scratch"
	"callvault/internal/platform/table"
)

const maxFormParts = 100

// ReadUpload copies a form's file to scratch space, since its other fields may come after it, and
// returns the file's name. ParseMultipartForm would leave callers' numbers in a file with a name.
func ReadUpload(r *http.Request, file *scratch.Buffer) (name string, fields url.Values, err error) {
	errNoFile := refusal.Invalid("choose a file to import")
	parts, err := r.MultipartReader()
	if err != nil {
		return "", nil, errNoFile
	}
	fields = url.Values{}
	for read := 1; ; read++ {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if read > maxFormParts {
			return "", nil, refusal.TooLarge("the form has more than %d fields, which is the limit", maxFormParts)
		}
		switch {
		case err != nil:
		case part.FormName() != "file":
			var value []byte
			value, err = io.ReadAll(io.LimitReader(part, 200))
			fields.Set(part.FormName(), string(value))
		case part.FileName() != "" && name == "":
			_, err = io.Copy(file, part)
			name = part.FileName()
		}
		switch _, cut := errors.AsType[*http.MaxBytesError](err); {
		case cut:
			return "", nil, table.ErrTooLarge
		case errors.Is(err, scratch.ErrDisk):
			return "", nil, err
		case err != nil:
			return "", nil, refusal.Invalid("the file did not arrive whole: try again")
		}
	}
	if name == "" {
		return "", fields, errNoFile
	}
	return name, fields, nil
}
