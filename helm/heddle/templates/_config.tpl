{{/* The files of the server's ConfigMap. */}}
{{- define "heddle.config" -}}
{{- $settings := dict -}}
{{- if .Values.auth.enabled -}}
{{- range list "admin" "node" "viewer" -}}
{{- $_ := set $settings (printf "heddle.auth.%s-token-file" .) (printf "/etc/heddle/tokens/%s-token" .) -}}
{{- end -}}
{{- end -}}
{{- if .Values.postgresql.url -}}
{{- $_ := set $settings "spring.datasource.url" .Values.postgresql.url -}}
{{- $_ := set $settings "spring.datasource.username" .Values.postgresql.username -}}
{{- end -}}
{{- if .Values.ingress.enabled -}}
{{- $_ := set $settings "server.forward-headers-strategy" "native" -}}
{{- with .Values.ingress.trustedProxies -}}
{{- $_ := set $settings "server.tomcat.remoteip.internal-proxies" (join "," .) -}}
{{- else -}}
{{- /* Any pod, and so any job, could name its own address. No header can have this name, so only the scheme is believed. */ -}}
{{- $_ := set $settings "server.tomcat.remoteip.remote-ip-header" "(none)" -}}
{{- end -}}
{{- end -}}
settings.yaml: {{ mergeOverwrite $settings .Values.server.settings | toYaml | toYaml }}
{{- with .Values.queues }}
queues: {{ kindIs "string" . | ternary . (toYaml .) | toYaml }}
{{- end }}
{{- end }}
