"""The document types and labels of the shipped model."""

DOCUMENT_TYPES = ["invoice", "credit_note", "purchase_order", "receipt", "bank_statement", "other"]
FIELD_LABELS = """
    invoice_number invoice_date due_date po_number po_date delivery_date payment_terms payment_reference currency
    vendor_name vendor_address vendor_tax_id customer_name customer_tax_id billing_address shipping_address subtotal
    discount shipping tax_amount total_amount amount_due iban bic account_number period_start period_end
    opening_balance closing_balance
""".split()
COLUMN_LABELS = """
    description item_code hsn quantity unit unit_price mrp discount tax_rate tax_amount amount date debit credit balance
""".split()
LABELS = list(dict.fromkeys(FIELD_LABELS + COLUMN_LABELS))
FIELDS_ONLY, COLUMNS_ONLY = {*FIELD_LABELS} - {*COLUMN_LABELS}, {*COLUMN_LABELS} - {*FIELD_LABELS}
