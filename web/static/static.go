// Package static serves the stylesheet, the board's script and the icon, which
// are embedded in the binary.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// Prefix is where Handler expects to be mounted.
const Prefix = "/static/"

//go:embed *.css *.js *.svg
var embedded embed.FS

// contentTypes is ours because the system's MIME table differs by machine, and
// a browser refuses a script or stylesheet of the wrong type.
var contentTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

type file struct {
	body   []byte
	digest string
}

var files = load()

func load() map[string]file {
	names, err := fs.Glob(embedded, "*")
	if err != nil {
		panic(err) // The pattern is constant.
	}
	loaded := make(map[string]file, len(names))
	for _, name := range append([]string{"app.css"}, slices.DeleteFunc(names, func(n string) bool { return n == "app.css" })...) {
		body, err := embedded.ReadFile(name)
		if err != nil {
			panic(err) // The file is compiled in.
		}
		// Each screen's rules have a file, and browsers get them all as one, after app.css.
		if path.Ext(name) == ".css" && name != "app.css" {
			name, body = "app.css", append(loaded["app.css"].body, body...)
		}
		sum := sha256.Sum256(body)
		loaded[name] = file{body: body, digest: hex.EncodeToString(sum[:5])}
	}
	return loaded
}

// Path returns the address of an embedded file, such as "app.css". The address
// changes with the content, so browsers may keep each one for good.
func Path(name string) string {
	return Prefix + files[name].digest + "/" + name
}

// Handler serves the embedded files under Prefix.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		digest, name := path.Split(strings.TrimPrefix(r.URL.Path, Prefix))
		f, ok := files[name]
		if !ok {
			http.NotFound(w, r)
			return
		}
		// During an upgrade a page from one instance may ask another for its files.
		// What it gets then must not be kept under the other version's address.
		if digest == f.digest+"/" {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		} else {
			w.Header().Set("Cache-Control", "no-cache")
		}
		w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
		w.Header().Set("ETag", `"`+f.digest+`"`)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(f.body))
	})
}
