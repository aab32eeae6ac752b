package kube

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// scriptedServer answers with the next of some status codes, and notes each request's path, token and body.
type scriptedServer struct {
	mu       sync.Mutex
	codes    []int
	requests []string
}

func (s *scriptedServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	s.requests = append(s.requests, r.URL.Path+" "+r.Header.Get("Authorization")+" "+string(body))
	if len(s.codes) == 0 {
		w.WriteHeader(http.StatusTeapot)
		return
	}
	w.WriteHeader(s.codes[0])
	s.codes = s.codes[1:]
}

// play sets the next answers, and gives the requests since it was last called.
func (s *scriptedServer) play(codes ...int) (requests []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests, s.codes = s.requests, nil, codes
	return requests
}

func TestA403CountsOnlyFromAServerThatIsReady(t *testing.T) {
	script := &scriptedServer{}
	server := httptest.NewUnstartedServer(script)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	now := time.Unix(1000, 0)
	readyz := &url.URL{Scheme: "https", Host: server.Listener.Addr().String(), Path: "/readyz"}
	filter := &startupFilter{next: server.Client().Transport, readyz: readyz, now: func() time.Time { return now }}

	const starting = 0
	for _, step := range []struct {
		name      string
		reconnect bool
		wait      time.Duration
		// answers are to the request, to /readyz and to the request again, as far as those are sent.
		answers []int
		want    int
	}{
		{name: "an answer that is no refusal", answers: []int{200}, want: 200},
		{name: "no role is read", answers: []int{403, 403}, want: starting},
		{name: "some roles are read", wait: time.Minute, answers: []int{403, 500}, want: starting},
		{name: "ready just after it refused", answers: []int{403, 200, 200}, want: 200},
		{name: "known to be ready", answers: []int{403}, want: 403},
		{name: "restarted", reconnect: true, answers: []int{403, 403}, want: starting},
		{name: "still not ready", wait: longestStartup - time.Second, answers: []int{403, 403}, want: starting},
		{name: "never ready", wait: time.Second, answers: []int{403}, want: 403},
		{name: "a real refusal", reconnect: true, answers: []int{403, 200, 403}, want: 403},
	} {
		if now = now.Add(step.wait); step.reconnect {
			filter.next = &http.Transport{TLSClientConfig: server.Client().Transport.(*http.Transport).TLSClientConfig, ForceAttemptHTTP2: true}
		}
		script.play(step.answers...)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPatch, server.URL+"/node", strings.NewReader("patch"))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "token")
		got := starting
		if response, err := filter.RoundTrip(request); err == nil {
			got = response.StatusCode
			_ = response.Body.Close()
		} else if !errors.Is(err, errStarting) {
			t.Fatalf("%s: %v", step.name, err)
		}
		wantSent := []string{"/node token patch", "/readyz token ", "/node token patch"}[:len(step.answers)]
		if sent := script.play(); got != step.want || !slices.Equal(sent, wantSent) {
			t.Errorf("%s: got %d after %q, want %d after %q", step.name, got, sent, step.want, wantSent)
		}
	}
}
