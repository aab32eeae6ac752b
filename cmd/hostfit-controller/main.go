// Hostfit-controller paces changes across the fleet, writes the status of rules and profiles, checks them at apply
// time, and drains nodes for reboots. This package has the flags and the wiring. It decides nothing.
package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/klog/v2"

	"hostfit.dev/hostfit/agent/kube"
	"hostfit.dev/hostfit/cmd/hostfit-controller/internal/admission"
	"hostfit.dev/hostfit/cmd/hostfit-controller/internal/controller"
)

// version is set by the linker.
var version = "dev"

// A wave of 500 turns goes out in one burst.
const requestsPerSecond, requestBurst = 200, 1000

type flags struct {
	kubeconfig, namespace, listen, webhookListen, logLevel string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if command().ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use: "hostfit-controller",
		Long: `Pace the rollouts of TuningProfiles, write the status of rules and profiles, check
them at apply time, and drain nodes for reboots. This is what the Deployment runs.
While it is away the agents go on, and changes to running nodes wait.`,
		Version:      version,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: as for kubectl, or the pod's account)")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "hostfit", "the namespace that hostfit is installed in")
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:9755", "the address of /healthz, /readyz and /metrics; empty for none")
	cmd.Flags().StringVar(&f.webhookListen, "webhook-listen", "127.0.0.1:9756", "the address of the validating webhook; empty for none")
	cmd.Flags().StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	return cmd
}

func (f *flags) run(ctx context.Context) error {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("--log-level %q is none of debug, info, warn and error", f.logLevel)
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	klog.SetSlogLogger(log)
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	// A pod runs one container at a time, so one that was restarted may take up the pod's Lease at once.
	options := controller.Options{Namespace: f.namespace, Identity: cmp.Or(os.Getenv("POD_NAME"), string(uuid.NewUUID())), Log: log, Registry: registry}
	var err error
	if options.Client, options.Clientset, err = f.connect(); err != nil {
		return err
	}
	c := controller.New(options)
	certificates := admission.NewCertificates(options.Client, log, time.Now)
	ready := func() bool { return c.Cluster() != nil && (f.webhookListen == "" || certificates.Ready()) }

	probes := http.NewServeMux()
	probes.Handle("GET /healthz", probe(c.Alive, "the controller's loop is stuck"))
	probes.Handle("GET /readyz", probe(ready, "the cluster is not read yet, or the webhook's certificate is not published"))
	probes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	webhook := admission.NewWebhook(c.Cluster, options.Client.Reports().Get, registry)

	group, ctx := errgroup.WithContext(ctx)
	if err := errors.Join(
		serve(ctx, group, "--listen", f.listen, probes, nil),
		serve(ctx, group, "--webhook-listen", f.webhookListen, webhook, &tls.Config{GetCertificate: certificates.Get, MinVersion: tls.VersionTLS12}),
	); err != nil {
		return err
	}
	if f.webhookListen != "" {
		go certificates.Run(ctx)
	}
	log.Info("starting", "version", version, "identity", options.Identity)
	group.Go(func() error { return c.Run(ctx) })
	return group.Wait()
}

// connect gives the two clients a rate limit each, so that a wave of turns cannot hold up the renewal of the Lease.
func (f *flags) connect() (*kube.Client, kubernetes.Interface, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return nil, nil, fmt.Errorf("find the cluster: %w", err)
	}
	config.UserAgent, config.QPS, config.Burst = "hostfit-controller/"+version, requestsPerSecond, requestBurst
	if err := kube.TolerateStartup(config); err != nil {
		return nil, nil, err
	}
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	config = rest.CopyConfig(config)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(requestsPerSecond, requestBurst)
	client, err := kube.New(config)
	return client, clientset, err
}

func probe(ok func() bool, otherwise string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if !ok() {
			http.Error(w, otherwise, http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	}
}

// serve answers on an address until the context ends. It does nothing without an address.
func serve(ctx context.Context, group *errgroup.Group, flag, address string, handler http.Handler, secure *tls.Config) error {
	if address == "" {
		return nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("serve on %s: %w", address, err)
		}
		return nil
	})
	return nil
}
