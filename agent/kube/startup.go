package kube

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// longestStartup is how long an API server may be not ready before its refusals are believed anyway. One of its checks
// may fail for good, or a site may forbid /readyz.
const longestStartup = 5 * time.Minute

// errStarting stands in for a 403 from an API server that is not ready.
var errStarting = errors.New("the API server is not ready, and may not have read the roles yet")

// TolerateStartup makes the clients of a configuration take an API server that is starting for one that is down.
//
// Such a server answers 403 Forbidden until it has read the roles and the admission policies, which can take minutes
// in a large cluster. A program that runs through the restart must not report that as a refusal, or act on it.
func TolerateStartup(config *rest.Config) error {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return fmt.Errorf("the API server's address: %w", err)
	}
	readyz := *server
	readyz.Path = path.Join("/", server.Path, "readyz")
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &startupFilter{next: next, readyz: &readyz, now: time.Now}
	})
	return nil
}

// startupFilter is a transport that passes a 403 on only if the API server was ready when the request was sent.
type startupFilter struct {
	next   http.RoundTripper
	readyz *url.URL
	now    func() time.Time
	// trust is nil until the first 403.
	trust atomic.Pointer[trust]
}

// trust says from when on the refusals that come over one connection are believed. A restart ends the connection, so a
// server that was ready once need not be asked again.
type trust struct {
	conn net.Conn
	from time.Time
}

func (f *startupFilter) RoundTrip(request *http.Request) (*http.Response, error) {
	var conn net.Conn
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { conn = info.Conn }}
	sent := f.now()
	response, err := f.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil || response.StatusCode != http.StatusForbidden {
		return response, err
	}
	switch known := f.trust.Load(); {
	case known == nil || known.conn != conn:
		f.trust.CompareAndSwap(known, &trust{conn: conn, from: sent.Add(longestStartup)})
	case !sent.Before(known.from):
		return response, nil
	}

	_ = response.Body.Close()
	if err := f.checkReady(request); err != nil {
		return nil, err
	}
	f.trust.Store(&trust{conn: conn, from: f.now()})
	// The server may have become ready only after it refused.
	return f.resend(request)
}

// checkReady asks for /readyz with the credentials of a request that was refused.
func (f *startupFilter) checkReady(refused *http.Request) error {
	response, err := f.next.RoundTrip((&http.Request{Method: http.MethodGet, URL: f.readyz, Header: refused.Header}).WithContext(refused.Context()))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%w: it forbids this request, and /readyz answers %s", errStarting, response.Status)
	}
	return nil
}

func (f *startupFilter) resend(request *http.Request) (_ *http.Response, err error) {
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return f.next.RoundTrip(again)
}
