# The settings are listed in /usr/share/doc/millrace/docs/configuration.md.
# After a change: systemctl restart millrace

data_dir: /var/lib/millrace

# Any other address needs a credential first:
#   millrace credential create ops --scope admin --config /etc/millrace/node.yaml
listen: 127.0.0.1:7280
