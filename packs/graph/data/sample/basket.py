def total_price(items):
    return sum(item.price for item in items)
