package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/provider/twilio"
	"callvault/internal/vault"
)

// storeFunc makes one event durable, and does nothing for a key that it holds.
type storeFunc func(ctx context.Context, key, signature string, body []byte) error

// serveBaseline is the handler that both baselines share. It verifies and names
// events with Callvault's own code, so only what follows differs.
func serveBaseline(ctx context.Context, keep storeFunc) error {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+hookPath, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, vault.MaxBody))
		if err != nil {
			http.Error(w, "bad body", http.StatusBadRequest)
			return
		}
		delivery := vault.Delivery{Method: r.Method, URL: publicURL + r.RequestURI, Header: r.Header, Body: body}
		admission, err := twilio.Provider{}.Admit(delivery, []string{authToken}, time.Now())
		if err != nil {
			http.Error(w, "bad signature", http.StatusForbidden)
			return
		}
		if err := keep(r.Context(), admission.Key, r.Header.Get("X-Twilio-Signature"), body); err != nil {
			http.Error(w, "not stored", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", admission.Reply.ContentType)
		w.WriteHeader(admission.Reply.Status)
		_, _ = io.WriteString(w, admission.Reply.Body)
	})

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: 40 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	fmt.Println(listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func baselinePool(ctx context.Context, o processConfig) (*pgxpool.Pool, error) {
	c, err := pgxpool.ParseConfig(o.DatabaseURL)
	if err != nil {
		return nil, err
	}
	c.MinConns, c.MaxConns = int32(o.Pool), int32(o.Pool)
	return pgxpool.NewWithConfig(ctx, c)
}
