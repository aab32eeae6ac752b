package explain_test

import (
	"testing"

	"k8s.io/client-go/rest"

	"hostfit.dev/hostfit/agent/cluster"
	"hostfit.dev/hostfit/agent/manifest"
	cp "hostfit.dev/hostfit/test/controlplane"
)

func connect(tb testing.TB, config *rest.Config) *cluster.Client {
	client, err := cluster.New(config)
	cp.Must(tb, err)
	return client
}

func documents(t *testing.T, text string) []manifest.Document {
	all, err := manifest.Parse("app.yaml", []byte(text))
	cp.Must(t, err)
	return all
}
