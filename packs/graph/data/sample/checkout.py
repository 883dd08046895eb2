from basket import total_price


def charge_customer(customer, items):
    customer.pay(total_price(items))
