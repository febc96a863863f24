package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/getter"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A limit is the number of bytes that may be fetched or unpacked for one thing, such as "a chart".
type limit struct {
	bytes int64
	what  string
}

func (l limit) exceeded() error {
	return refusal(fmt.Sprintf("it is larger than the limit of %s for %s", yamlfile.Size(l.bytes), l.what))
}

// A transfer is one try at fetching something, which may take several requests. It is the http.RoundTripper that Helm, oras
// and go-git are given. It remembers why a request failed, since those libraries reword the cause or drop it.
type transfer struct {
	puller *Puller
	// ctx stands in for that of each request, since Helm's clients take none. watchdog cancels it if the server goes silent.
	ctx      context.Context
	watchdog *time.Timer
	login    login
	limit    limit

	mu       sync.Mutex
	received int64
	failure  error
	// challenge is set while the latest answer is a 401, which is no failure if the library then logs in.
	challenge error
}

func (t *transfer) client() *http.Client { return &http.Client{Transport: t} }

// RoundTrip implements http.RoundTripper. Each step of a redirect comes here, and so is checked as the first is.
func (t *transfer) RoundTrip(request *http.Request) (*http.Response, error) {
	outgoing := request.Clone(t.ctx)
	outgoing.Header.Set("User-Agent", "speclint")
	outgoing.Header.Del("Referer") // it would tell the next host any token in the first URL
	custom := t.login.applyTo(outgoing)

	t.watchdog.Stop()
	if err := t.puller.waitFor(t.ctx, outgoing.URL.Host); err != nil {
		return nil, t.fail(err)
	}
	t.watchdog.Reset(t.puller.stall)
	response, err := t.puller.guard.send(outgoing, custom)
	if err != nil {
		return nil, t.fail(err)
	}
	response.Request = request
	if err := t.inspect(response); err != nil {
		response.Body.Close()
		return nil, t.fail(err)
	}
	return response, nil
}

// inspect returns an error for an answer that is of no use, and otherwise puts its body under the limit.
func (t *transfer) inspect(response *http.Response) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.challenge = nil
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		// The body of an error is never read, so that a server that repeats the credentials does not get them printed.
		response.Body.Close()
		response.Body, response.ContentLength, t.challenge = http.NoBody, 0, newStatusError(response)
	case response.StatusCode >= http.StatusBadRequest:
		return newStatusError(response)
	case response.ContentLength > t.limit.bytes && response.Request.Method != http.MethodHead:
		return t.limit.exceeded()
	default:
		response.Body = body{response.Body, t}
	}
	return nil
}

// fail records the first failure, and returns err.
func (t *transfer) fail(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		err = context.Cause(t.ctx)
	}
	if t.failure == nil {
		t.failure = &requestError{err}
	}
	return err
}

// cause returns what lies behind the error of a library.
func (t *transfer) cause(err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil, errors.Is(err, errUnreadableLogin):
		return err
	case t.failure != nil:
		return t.failure
	case t.challenge != nil:
		return t.challenge
	}
	return err
}

// A body is that of an answer, counted against the transfer's limit.
type body struct {
	io.ReadCloser
	transfer *transfer
}

func (b body) Read(into []byte) (int, error) {
	t := b.transfer
	n, err := b.ReadCloser.Read(into)
	t.watchdog.Reset(t.puller.stall)
	t.mu.Lock()
	t.received += int64(n)
	tooLarge := t.received > t.limit.bytes
	t.mu.Unlock()
	switch {
	case tooLarge:
		return 0, t.fail(t.limit.exceeded())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, t.fail(errors.New("the download was cut short"))
	case err != nil && !errors.Is(err, io.EOF):
		return n, t.fail(err)
	}
	return n, err
}

// download returns what a URL holds.
func (p *Puller) download(ctx context.Context, address string, l login, most limit) (data []byte, err error) {
	err = p.retry(ctx, l, most, func(t *transfer) error {
		// Helm's getter takes only an *http.Transport. This one hands every request to the transfer, and dials nothing.
		adapter := &http.Transport{Protocols: &http.Protocols{}}
		adapter.Protocols.SetHTTP1(true)
		adapter.RegisterProtocol("http", t)
		adapter.RegisterProtocol("https", t)
		client, err := getter.NewHTTPGetter(getter.WithTransport(adapter))
		if err != nil {
			return err
		}
		buffer, err := client.Get(address)
		if err == nil {
			data = buffer.Bytes()
		}
		return err
	})
	return data, err
}
